package el

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf16"
)

// operate applies an operator to operands that are all known.
func operate(op string, values []any) (any, error) {
	switch op {
	case opList:
		return values, nil
	case opMap:
		entries := map[string]any{}
		for pair := range slices.Chunk(values, 2) {
			entries[Format(pair[0])] = pair[1]
		}
		return entries, nil
	case opNegate:
		if values[0] == "" {
			return nil, Errorf("an empty text cannot be negated")
		}
		return arithmetic("*", values[0], int64(-1))
	case "!":
		truth, err := toBool(values[0])
		return !truth, err
	case "empty":
		return isEmpty(values[0]), nil
	}
	a, b := values[0], values[1]
	switch op {
	case ";":
		return b, nil
	case "&&", "||":
		return toBool(b)
	case "+=":
		return Format(a) + Format(b), nil
	case opIndex:
		return index(a, b)
	case "==", "!=":
		same, err := equal(a, b)
		return same == (op == "=="), err
	case "<", ">", "<=", ">=":
		return order(op, a, b)
	}
	return arithmetic(op, a, b)
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

func index(container, key any) (any, error) {
	if key == nil {
		return nil, nil
	}
	switch container := container.(type) {
	case map[string]any:
		return container[Format(key)], nil
	case []any:
		i, err := toInt(key)
		if err != nil || i < 0 || i >= int64(len(container)) {
			return nil, err
		}
		return container[i], nil
	}
	return nil, Errorf("%s has no part named %s", describe(container), describe(key))
}

func either[T any](a, b any) bool {
	_, first := a.(T)
	_, second := b.(T)
	return first || second
}

func both[T any](convert func(any) (T, error), a, b any) (x, y T, err error) {
	x, err = convert(a)
	if err == nil {
		y, err = convert(b)
	}
	return x, y, err
}

// looksFractional reports whether arithmetic takes a value for a double.
func looksFractional(value any) bool {
	text, _ := value.(string)
	return either[float64](value, nil) || strings.ContainsAny(text, ".eE")
}

func arithmetic(op string, a, b any) (any, error) {
	if a == nil && b == nil {
		return int64(0), nil
	}
	if op == "/" || looksFractional(a) || looksFractional(b) {
		x, y, err := both(toFloat, a, b)
		switch op {
		case "/":
			return x / y, err
		case "%":
			return math.Mod(x, y), err
		}
		return calculate(op, x, y), err
	}
	x, y, err := both(toInt, a, b)
	switch {
	case err != nil:
		return nil, err
	case op != "%":
		return calculate(op, x, y), nil
	case y == 0:
		return nil, Errorf("`mod` by zero")
	}
	return x % y, nil
}

func calculate[T int64 | float64](op string, x, y T) T {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	}
	return x * y
}

func equal(a, b any) (bool, error) {
	switch {
	case a == nil || b == nil:
		return a == nil && b == nil, nil
	case either[float64](a, b) || either[int64](a, b):
		sign, err := compare(a, b)
		return sign == 0, err
	case either[bool](a, b):
		x, y, err := both(toBool, a, b)
		return x == y, err
	case either[string](a, b):
		return Format(a) == Format(b), nil
	}
	return reflect.DeepEqual(a, b), nil
}

func order(op string, a, b any) (bool, error) {
	orEqual := strings.HasSuffix(op, "=")
	if a == nil || b == nil {
		return a == nil && b == nil && orEqual, nil
	}
	// Tomcat asks first whether they are equal, by the wider rules for that.
	if same, err := equal(a, b); same || err != nil {
		return orEqual, err
	}
	sign, err := compare(a, b)
	if op[0] == '>' {
		sign = -sign
	}
	return sign < 0 || sign == 0 && orEqual, err
}

func compare(a, b any) (int, error) {
	switch {
	case either[float64](a, b):
		x, y, err := both(toFloat, a, b)
		return cmp.Compare(rank(x), rank(y)), err
	case either[int64](a, b):
		x, y, err := both(toInt, a, b)
		return cmp.Compare(x, y), err
	case either[string](a, b) || either[bool](a, nil) && either[bool](b, nil):
		// Java orders strings by UTF-16 units, and "false" comes before "true".
		return slices.Compare(utf16.Encode([]rune(Format(a))), utf16.Encode([]rune(Format(b)))), nil
	}
	return 0, Errorf("%s and %s have no order", describe(a), describe(b))
}

// rank orders doubles as Java's Double does: -0 below 0, and NaN above all.
func rank(x float64) int64 {
	if math.IsNaN(x) {
		return math.MaxInt64
	}
	bits := int64(math.Float64bits(x))
	if bits < 0 {
		return bits ^ math.MaxInt64
	}
	return bits
}
