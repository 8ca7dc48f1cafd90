package origin

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/classfile"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/internal/jvm/smap"
	"github.com/tandem-debug/tandem/internal/source"
	"github.com/tandem-debug/tandem/jdwp"
)

// Code is what a class records of where its code was written.
type Code struct {
	Class string
	// Source is the class's own file relative to its root, or "".
	Source string
	Map    *smap.Map

	methods []method
}

type method struct {
	name      string
	synthetic bool
	numbers   []int // as the line table has them
}

// Of returns a loaded class's Code without any methods, which is enough to place a line.
func Of(r *mirror.Reader, class *mirror.Class) (Code, error) {
	file, err := r.SourceFile(class)
	if err != nil {
		return Code{}, err
	}
	sourceMap, err := r.SourceMap(class)
	return newCode(class.Name, file, sourceMap), err
}

// Whole returns a loaded class's Code with all its methods.
func Whole(r *mirror.Reader, class *mirror.Class) (Code, error) {
	methods, err := r.Methods(class)
	if err != nil {
		return Code{}, err
	}
	return withMethods(r, class, methods)
}

func withMethods(r *mirror.Reader, class *mirror.Class, methods []*mirror.Method) (code Code, err error) {
	var tables [][]mirror.Line
	err = r.All(
		func() (err error) { code, err = Of(r, class); return err },
		func() (err error) { tables, err = mirror.Map(r, methods, r.Lines); return err })
	for i, m := range methods {
		numbers := make([]int, len(tables[i]))
		for j, line := range tables[i] {
			numbers[j] = line.Number
		}
		code.add(m.Name, m.Bridge(), m.Synthetic(), numbers)
	}
	return code, err
}

// InFile returns the Code of a class that need not be loaded.
func InFile(class *classfile.Class) Code {
	var sourceMap *smap.Map
	if source.IsKotlin(class.SourceFile) {
		sourceMap, _ = smap.Parse(class.SourceDebugExtension) // most classes have none
	}
	code := newCode(class.Name, class.SourceFile, sourceMap)
	for _, m := range class.Methods {
		numbers := make([]int, len(m.Lines))
		for i, line := range m.Lines {
			numbers[i] = line.Line
		}
		flags := jdwp.AccessFlags(m.Flags)
		code.add(m.Name, flags&jdwp.AccBridge != 0, flags&jdwp.AccSynthetic != 0, numbers)
	}
	return code
}

func newCode(class, file string, sourceMap *smap.Map) Code {
	code := Code{Class: class, Source: sourceMap.Own(), Map: sourceMap}
	if code.Source == "" && file != "" {
		code.Source = path.Join(strings.ReplaceAll(mirror.PackageOf(class), ".", "/"), file)
	}
	return code
}

func (c *Code) add(name string, bridge, synthetic bool, numbers []int) {
	if !Forwards(name, bridge, synthetic) {
		c.methods = append(c.methods, method{name, synthetic, numbers})
	}
}

// Forwards reports a method that the compiler made only to reach another. Its line is that of the class's
// declaration, and a stop in it would be one too many.
func Forwards(name string, bridge, synthetic bool) bool {
	return bridge || synthetic && (strings.HasPrefix(name, "access$") || name == "$deserializeLambda$")
}

// Written returns where the code of a line table's number was written. It is false for a number that stands for no line.
func (c Code) Written(number int) (smap.Position, bool) {
	if c.Map.Inlined(number) {
		return c.Map.Body(number)
	}
	return smap.Position{Source: c.Source, Line: number}, true
}

// Lines returns the lines with code in the wanted files, sorted.
func (c Code) Lines(wanted func(source string) bool) []int {
	var lines []int
	for _, m := range c.methods {
		for _, number := range m.numbers {
			if at, ok := c.Written(number); ok && wanted(at.Source) {
				lines = append(lines, at.Line)
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// kotlinMade matches the classes that kotlinc makes of lambdas, objects without a name and inlined code.
var kotlinMade = regexp.MustCompile(`\$(\d|sam\$|\$inlined)`)

// Mismatch says how the class contradicts the text of one of its sources, or returns "".
func (c Code) Mismatch(relative string, text *source.Text) string {
	namesTell := !source.IsKotlin(relative) || !kotlinMade.MatchString(c.Class)
	var methods []source.Method
	for _, m := range c.methods {
		if strings.HasPrefix(m.name, "ajc$") { // AspectJ weaves in the lines of other files
			return ""
		}
		var own, inlined source.Method
		if namesTell && !m.synthetic && !strings.ContainsAny(m.name, "<$") {
			own.Name = m.name
		}
		for _, number := range m.numbers {
			switch at, ok := c.Written(number); {
			case !ok || at.Source != relative:
			case c.Map.Inlined(number):
				inlined.Lines = append(inlined.Lines, at.Line)
			default:
				own.Lines = append(own.Lines, at.Line)
			}
		}
		methods = append(methods, own, inlined)
	}
	return text.Mismatch(methods)
}
