package formula

import "math"

// A function returns its value and its derivatives in x and y. One of a single argument ignores y.
type function func(x, y float64) (value, dx, dy float64)

func namedConstant(name string) (float64, bool) {
	value, ok := map[string]float64{"pi": math.Pi, "twopi": 2 * math.Pi, "e": math.E, "sqrt2": math.Sqrt2}[name]
	return value, ok
}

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

// unary returns the operator or function of one argument with a lower-case name, or nil.
func unary(name string) function {
	switch name {
	case "+":
		return func(x, _ float64) (_, _, _ float64) { return x, 1, 0 }
	case "-":
		return func(x, _ float64) (_, _, _ float64) { return -x, -1, 0 }
	case "!":
		return test(func(x, _ float64) bool { return x == 0 })
	case "abs", "fabs":
		return smooth(math.Abs, func(x, _ float64) float64 { return math.Copysign(1, x) })
	case "sq":
		return func(x, _ float64) (_, _, _ float64) { return x * x, 2 * x, 0 }
	case "sqrt":
		return smooth(math.Sqrt, func(_, f float64) float64 { return 0.5 / f })
	case "exp":
		return smooth(math.Exp, func(_, f float64) float64 { return f })
	case "log", "ln":
		return logarithm
	case "log2":
		return smooth(math.Log2, func(x, _ float64) float64 { return math.Log2E / x })
	case "log10":
		return smooth(math.Log10, func(x, _ float64) float64 { return math.Log10E / x })
	case "erf":
		return smooth(math.Erf, func(x, _ float64) float64 { return 2 / math.SqrtPi * math.Exp(-x*x) })
	case "erfc":
		return smooth(math.Erfc, func(x, _ float64) float64 { return -2 / math.SqrtPi * math.Exp(-x*x) })
	case "floor":
		return func(x, _ float64) (_, _, _ float64) { return math.Floor(x), 0, 0 }
	case "ceil":
		return func(x, _ float64) (_, _, _ float64) { return math.Ceil(x), 0, 0 }
	}
	return trigonometric(name)
}

func trigonometric(name string) function {
	switch name {
	case "sin":
		return smooth(math.Sin, func(x, _ float64) float64 { return math.Cos(x) })
	case "cos":
		return smooth(math.Cos, func(x, _ float64) float64 { return -math.Sin(x) })
	case "tan":
		return smooth(math.Tan, func(_, f float64) float64 { return 1 + f*f })
	case "asin":
		return smooth(math.Asin, func(x, _ float64) float64 { return 1 / math.Sqrt(1-x*x) })
	case "acos":
		return smooth(math.Acos, func(x, _ float64) float64 { return -1 / math.Sqrt(1-x*x) })
	case "atan":
		return smooth(math.Atan, func(x, _ float64) float64 { return 1 / (1 + x*x) })
	case "sinh":
		return smooth(math.Sinh, func(x, _ float64) float64 { return math.Cosh(x) })
	case "cosh":
		return smooth(math.Cosh, func(x, _ float64) float64 { return math.Sinh(x) })
	case "tanh":
		return smooth(math.Tanh, func(_, f float64) float64 { return 1 - f*f })
	case "asinh":
		return smooth(math.Asinh, func(x, _ float64) float64 { return 1 / math.Hypot(1, x) })
	case "acosh":
		return smooth(math.Acosh, func(x, _ float64) float64 { return 1 / math.Sqrt(x*x-1) })
	case "atanh":
		return smooth(math.Atanh, func(x, _ float64) float64 { return 1 / (1 - x*x) })
	}
	return nil
}

// binary returns the operator or function of two arguments with a lower-case name, or nil.
func binary(name string) function {
	if isPower(name) {
		return power
	}
	switch name {
	case "+":
		return func(x, y float64) (_, _, _ float64) { return x + y, 1, 1 }
	case "-":
		return func(x, y float64) (_, _, _ float64) { return x - y, 1, -1 }
	case "*":
		return func(x, y float64) (_, _, _ float64) { return x * y, y, x }
	case "/":
		return func(x, y float64) (_, _, _ float64) { return x / y, 1 / y, -x / y / y }
	case "%", "fmod":
		return func(x, y float64) (_, _, _ float64) { return math.Mod(x, y), 1, -math.Trunc(x / y) }
	case "min":
		return func(x, y float64) (_, _, _ float64) { return either(min(x, y), x) }
	case "max":
		return func(x, y float64) (_, _, _ float64) { return either(max(x, y), x) }
	case "atan2":
		return func(x, y float64) (_, _, _ float64) { return math.Atan2(x, y), y / (x*x + y*y), -x / (x*x + y*y) }
	case "hypot":
		return func(x, y float64) (_, _, _ float64) {
			h := math.Hypot(x, y)
			return h, x / h, y / h
		}
	}
	return logical(name)
}

func logical(name string) function {
	switch name {
	case "<":
		return test(func(x, y float64) bool { return x < y })
	case "<=":
		return test(func(x, y float64) bool { return x <= y })
	case ">":
		return test(func(x, y float64) bool { return x > y })
	case ">=":
		return test(func(x, y float64) bool { return x >= y })
	case "==":
		return test(func(x, y float64) bool { return x == y })
	case "!=":
		return test(func(x, y float64) bool { return x != y })
	case "&&", "and":
		return test(func(x, y float64) bool { return x != 0 && y != 0 })
	case "||", "or":
		return test(func(x, y float64) bool { return x != 0 || y != 0 })
	}
	return nil
}

// either gives the derivatives of a value that is a copy of x or else of y.
func either(value, x float64) (_, dx, dy float64) {
	if value == x {
		return value, 1, 0
	}
	return value, 0, 1
}

func logarithm(x, _ float64) (value, dx, dy float64) { return math.Log(x), 1 / x, 0 }

func isPower(name string) bool {
	return name == "^" || name == "**" || name == "pow" || name == "power"
}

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
