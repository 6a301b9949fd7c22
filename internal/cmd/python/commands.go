package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/cli"
)

// positionals gives the arguments of the functions that need no model. Each is named for the function of _positionals.py that takes it.
var positionals = map[string]string{
	"combine": "*sources: t.Source", "inspect": "*sources: t.Source", "cuts": "", "dist": "*distribution: str | float", "propagate": "*formulas: str | t.Inputs",
	"data": "*columns: t.Columns", "data compare": "*samples: t.Columns", "data efficiency": "*arguments: int", "simulate": "*arguments: t.Settings",
}

const imports = `
from __future__ import annotations

from typing import TYPE_CHECKING, %s

from ._run import run

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _keywords as k
    from . import _types as t
    from . import results as r
`

// commandModules returns _commands.py, and a module for each group of commands.
func commandModules(functions []cli.Function, results *classes) map[string]string {
	model, style := sharedGroups(functions)
	bodies, methods := map[string]string{}, ""
	for _, f := range functions {
		module, _, inGroup := strings.Cut(f.Words, " ")
		_, isMethod := model.takenFrom(f.Keywords)
		switch {
		case f.Words == "load" || f.Words == "plot": // These are written by hand, with the keywords of _keywords.py.
		case isMethod:
			methods += "\n" + definition(f, "    ", "self", results, model, style)
			if first, isFunctionToo := positionals[f.Words]; isFunctionToo {
				bodies["_commands"] += "\n\n" + definition(f, "", first, results, model, style)
			}
		case inGroup:
			bodies[module] += "\n\n" + definition(f, "", cmp.Or(positionals[f.Words], positionals[module]), results, model, style)
		default:
			bodies["_commands"] += "\n\n" + definition(f, "", positionals[f.Words], results, model, style)
		}
	}
	bodies["_commands"] += `

class Commands:
    """The commands that take a model."""

    def _ask(self, command: str, given: dict[str, Any]) -> Any:
        raise NotImplementedError
` + methods
	titles := map[string]string{
		"_commands": "The commands of the command line.", "data": "Describe, compare and fit columns of numbers.",
		"simulate": "Monte Carlo: sampling, integrals, processes and limit theorems.",
	}
	all := map[string]string{}
	for module, body := range bodies {
		fromTyping := "Literal"
		if module == "_commands" {
			fromTyping = "Any, Literal"
		}
		all[module+".py"] = heading + `"""` + titles[module] + "\"\"\"\n" + fmt.Sprintf(imports, fromTyping) + body
	}
	return all
}

// definition writes a function or a method, which passes its local variables on.
func definition(f cli.Function, indent, first string, results *classes, groups ...group) string {
	own, shared := f.Keywords, ""
	for _, g := range groups {
		var found bool
		if own, found = g.takenFrom(own); found {
			shared += g.name
		}
	}
	var parameters []string
	if first != "" {
		parameters = append(parameters, first)
	}
	if !strings.HasPrefix(first, "*") && len(own) > 0 {
		parameters = append(parameters, "*")
	}
	for _, k := range own {
		parameters = append(parameters, k.Name+": "+kindOf(k).annotation+" | None = None")
	}
	help := "\n" + keywordHelp(own, indent+"    ")
	switch {
	case f.Words == "propagate":
		parameters = append(parameters, "**inputs: t.Uncertain")
	case shared != "":
		parameters = append(parameters, "**keywords: Unpack[k."+shared+"Keywords]")
		help += indent + "    Further keywords are those of " + strings.NewReplacer("ModelStyle", "wilks.load and wilks.plot", "Model", "wilks.load", "Style", "wilks.plot").Replace(shared) + ".\n"
	}
	if paragraph, _, _ := strings.Cut(f.Long, "\n\n"); paragraph != "" {
		help = "\n" + wrapped(paragraph, indent+"    ", "") + help
	}
	name := strings.ReplaceAll(f.Words[strings.LastIndex(f.Words, " ")+1:], "-", "_")
	summary := f.Short
	if !strings.HasSuffix(summary, "?") {
		summary += "."
	}
	callee, returns := "run", returned(f, results)
	if first == "self" {
		callee = "self._ask"
	}
	inner := "\n" + indent + "    "
	return fmt.Sprintf(`%[1]sdef %[3]s(%[2]s%[4]s,
%[1]s) -> %[5]s:%[2]s"""%[6]s
%[7]s%[1]s    """%[2]sresult: %[5]s = %[8]s(%[9]q, locals())%[2]sreturn result
`, indent, inner, name, strings.Join(parameters, ","+inner), returns, summary, help, callee, f.Words)
}

func returned(f cli.Function, results *classes) string {
	var names []string
	for _, result := range f.Results {
		names = append(names, "r."+results.addResult(result))
	}
	switch {
	case names != nil:
		return strings.Join(names, " | ")
	case slices.ContainsFunc(f.Keywords, func(k cli.Keyword) bool { return k.Name == "output_file" }):
		return "dict[str, Any]"
	}
	return "r.Answers"
}
