package formula

import (
	"cmp"
	"math"
	"strings"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A function returns its value and its derivatives in x and y. One of a single argument ignores y.
type function func(x, y float64) (value, dx, dy float64)

var namedConstants = map[string]float64{"pi": math.Pi, "twopi": 2 * math.Pi, "e": math.E, "sqrt2": math.Sqrt2}

// smooth makes a function of f and its slope, which is given both x and f(x).
func smooth(f func(float64) float64, slope func(x, fx float64) float64) function {
	return func(x, _ float64) (value, dx, dy float64) {
		value = f(x)
		return value, slope(x, value), 0
	}
}

// test makes a function that is 1 where a condition holds and 0 elsewhere.
func test(holds func(x, y float64) bool) function {
	return func(x, y float64) (value, dx, dy float64) {
		if holds(x, y) {
			return 1, 0, 0
		}
		return 0, 0, 0
	}
}

// synonyms gives the name by which the tables know a function.
var synonyms = map[string]string{
	"fabs": "abs", "ln": "log", "fmod": "%", "^": "pow", "**": "pow", "power": "pow", "and": "&&", "or": "||",
	"tgamma": "gamma", "lgamma": "lngamma",
}

var unary = map[string]function{
	"+":     func(x, _ float64) (_, _, _ float64) { return x, 1, 0 },
	"-":     func(x, _ float64) (_, _, _ float64) { return -x, -1, 0 },
	"!":     test(func(x, _ float64) bool { return x == 0 }),
	"abs":   smooth(math.Abs, func(x, _ float64) float64 { return math.Copysign(1, x) }),
	"sq":    func(x, _ float64) (_, _, _ float64) { return x * x, 2 * x, 0 },
	"sqrt":  smooth(math.Sqrt, func(_, f float64) float64 { return 0.5 / f }),
	"exp":   smooth(math.Exp, func(_, f float64) float64 { return f }),
	"log":   logarithm,
	"log2":  smooth(math.Log2, func(x, _ float64) float64 { return math.Log2E / x }),
	"log10": smooth(math.Log10, func(x, _ float64) float64 { return math.Log10E / x }),
	"erf":   smooth(math.Erf, func(x, _ float64) float64 { return 2 / math.SqrtPi * math.Exp(-x*x) }),
	"erfc":  smooth(math.Erfc, func(x, _ float64) float64 { return -2 / math.SqrtPi * math.Exp(-x*x) }),
	"floor": smooth(math.Floor, func(_, _ float64) float64 { return 0 }),
	"ceil":  smooth(math.Ceil, func(_, _ float64) float64 { return 0 }),
	"sin":   smooth(math.Sin, func(x, _ float64) float64 { return math.Cos(x) }),
	"cos":   smooth(math.Cos, func(x, _ float64) float64 { return -math.Sin(x) }),
	"tan":   smooth(math.Tan, func(_, f float64) float64 { return 1 + f*f }),
	"asin":  smooth(math.Asin, func(x, _ float64) float64 { return 1 / math.Sqrt(1-x*x) }),
	"acos":  smooth(math.Acos, func(x, _ float64) float64 { return -1 / math.Sqrt(1-x*x) }),
	"atan":  smooth(math.Atan, func(x, _ float64) float64 { return 1 / (1 + x*x) }),
	"sinh":  smooth(math.Sinh, func(x, _ float64) float64 { return math.Cosh(x) }),
	"cosh":  smooth(math.Cosh, func(x, _ float64) float64 { return math.Sinh(x) }),
	"tanh":  smooth(math.Tanh, func(_, f float64) float64 { return 1 - f*f }),
	"asinh": smooth(math.Asinh, func(x, _ float64) float64 { return 1 / math.Hypot(1, x) }),
	"acosh": smooth(math.Acosh, func(x, _ float64) float64 { return 1 / math.Sqrt(x*x-1) }),
	"atanh": smooth(math.Atanh, func(x, _ float64) float64 { return 1 / (1 - x*x) }),
	"expm1": smooth(math.Expm1, func(_, f float64) float64 { return f + 1 }),
	"log1p": smooth(math.Log1p, func(x, _ float64) float64 { return 1 / (1 + x) }),

	"gamma":      smooth(math.Gamma, func(x, f float64) float64 { return f * digamma(x) }),
	"lngamma":    smooth(kernel.LogGamma, func(x, _ float64) float64 { return digamma(x) }),
	"erfinverse": smooth(math.Erfinv, func(_, f float64) float64 { return math.SqrtPi / 2 * math.Exp(f*f) }),
	"landau_pdf": smooth(landauPDF, landauSlope),
	"landaui":    smooth(landauCDF, func(x, _ float64) float64 { return landauPDF(x) }),
}

var binary = map[string]function{
	"+":     func(x, y float64) (_, _, _ float64) { return x + y, 1, 1 },
	"-":     func(x, y float64) (_, _, _ float64) { return x - y, 1, -1 },
	"*":     func(x, y float64) (_, _, _ float64) { return x * y, y, x },
	"/":     func(x, y float64) (_, _, _ float64) { return x / y, 1 / y, -x / y / y },
	"%":     func(x, y float64) (_, _, _ float64) { return math.Mod(x, y), 1, -math.Trunc(x / y) },
	"min":   func(x, y float64) (_, _, _ float64) { return either(min(x, y), x) },
	"max":   func(x, y float64) (_, _, _ float64) { return either(max(x, y), x) },
	"atan2": func(x, y float64) (_, _, _ float64) { return math.Atan2(x, y), y / (x*x + y*y), -x / (x*x + y*y) },
	"hypot": func(x, y float64) (_, _, _ float64) {
		h := math.Hypot(x, y)
		return h, x / h, y / h
	},
	"pow":      power,
	"faddeeva": faddeeva,
}

// logical holds the other operators of two arguments.
var logical = map[string]function{
	"<":  test(func(x, y float64) bool { return x < y }),
	"<=": test(func(x, y float64) bool { return x <= y }),
	">":  test(func(x, y float64) bool { return x > y }),
	">=": test(func(x, y float64) bool { return x >= y }),
	"==": test(func(x, y float64) bool { return x == y }),
	"!=": test(func(x, y float64) bool { return x != y }),
	"&&": test(func(x, y float64) bool { return x != 0 && y != 0 }),
	"||": test(func(x, y float64) bool { return x != 0 || y != 0 }),
}

// An operation is a function with what is known about it.
type operation struct {
	function function
	name     string // in the tables
	arity    int
	ordering bool // it is <, <=, > or >=
	flat     bool // its derivatives are zero
	kink     kink
	knots    []float64 // of a spline
}

var unaryOperations, binaryOperations = operations(1, unary), operations(2, binary, logical)

func operations(arity int, tables ...map[string]function) map[string]*operation {
	all := map[string]*operation{}
	for _, table := range tables {
		for name, f := range table {
			all[name] = &operation{function: f, name: name, arity: arity, ordering: isOrdering(name), kink: kinks[name]}
			all[name].flat = logical[name] != nil || name == "!" || name == "floor" || name == "ceil"
		}
	}
	return all
}

// The operations that are treated specially.
var (
	opAdd, opSubtract    = binaryOperations["+"], binaryOperations["-"]
	opMultiply, opDivide = binaryOperations["*"], binaryOperations["/"]
	opPower, opSquare    = binaryOperations["pow"], unaryOperations["sq"]
	opSqrt, opAbs        = unaryOperations["sqrt"], unaryOperations["abs"]
	opLess, opAtMost     = binaryOperations["<"], binaryOperations["<="]
	opGreater, opAtLeast = binaryOperations[">"], binaryOperations[">="]
)

// operationOf returns nil if there is none.
func operationOf(key string, arity int) *operation {
	switch arity {
	case 1:
		return unaryOperations[key]
	case 2:
		return binaryOperations[key]
	}
	return nil
}

// canonical returns the key of a function in those tables.
func canonical(name string) string {
	if len(name) == 1 && name[0] < 'A' { // most terms are these
		return name
	}
	name = strings.ToLower(name)
	return cmp.Or(synonyms[name], name)
}

// either gives the derivatives of a value that is a copy of x or else of y.
func either(value, x float64) (_, dx, dy float64) {
	if value == x {
		return value, 1, 0
	}
	return value, 0, 1
}

func logarithm(x, _ float64) (value, dx, dy float64) { return math.Log(x), 1 / x, 0 }

func power(x, y float64) (value, dx, dy float64) {
	value = math.Pow(x, y)
	if y != 0 {
		dx = y * math.Pow(x, y-1)
	}
	if value != 0 {
		dy = value * math.Log(x)
	}
	return value, dx, dy
}
