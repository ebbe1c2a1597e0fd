package el

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Format writes a value as it appears in an evaluated text: as Java prints it,
// but null as nothing.
func Format(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		return formatFloat(value)
	case Deferred:
		return "${" + string(value) + "}"
	case []any:
		return "[" + join(len(value), func(i int) string { return formatItem(value[i]) }) + "]"
	case map[string]any:
		keys := sortedKeys(value)
		return "{" + join(len(keys), func(i int) string { return keys[i] + "=" + formatItem(value[keys[i]]) }) + "}"
	}
	return fmt.Sprint(value)
}

// join lists n items. It stops past MaxResult, since the result is then refused.
func join(n int, item func(int) string) string {
	var out strings.Builder
	for i := 0; i < n && out.Len() <= MaxResult; i++ {
		if i > 0 {
			out.WriteString(", ")
		}
		out.WriteString(item(i))
	}
	return out.String()
}

func formatItem(value any) string {
	if value == nil {
		return "null"
	}
	return Format(value)
}

func sortedKeys(m map[string]any) []string { return slices.Sorted(maps.Keys(m)) }

func formatFloat(x float64) string {
	size := math.Abs(x)
	switch {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	case size == 0 || size >= 1e-3 && size < 1e7:
		return withPoint(strconv.FormatFloat(x, 'f', -1, 64))
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	return withPoint(mantissa) + "E" + strconv.Itoa(power)
}

func withPoint(number string) string {
	if strings.Contains(number, ".") {
		return number
	}
	return number + ".0"
}

func describe(value any) string { return diag.Quote(Format(value)) }

func coerce(value any, to Type) (any, error) {
	switch to {
	case String:
		return Format(value), nil
	case Int:
		n, err := toInt(value)
		if err == nil && n != int64(int32(n)) {
			err = Errorf("%s is too large for this argument", describe(value))
		}
		return n, err
	case Map:
		if _, ok := value.(map[string]any); !ok {
			return nil, Errorf("%s is not a map, such as `wf:actionData` gives", describe(value))
		}
	}
	return value, nil
}

func toBool(value any) (bool, error) {
	switch value := value.(type) {
	case nil:
		return false, nil
	case bool:
		return value, nil
	case string:
		return strings.EqualFold(value, "true"), nil
	}
	return false, Errorf("%s is neither true nor false", describe(value))
}

func toInt(value any) (int64, error) {
	if value == nil || value == "" {
		return 0, nil
	}
	switch value := value.(type) {
	case int64:
		return value, nil
	case float64:
		if math.Abs(value) < math.MaxInt64 {
			return int64(value), nil
		}
	case string:
		if n, err := strconv.ParseInt(value, 10, 64); err == nil {
			return n, nil
		}
	}
	return 0, mistake(describe(value)+" is not an integer", diag.Pasted(Format(value)))
}

// javaDouble is what Java parses: Go would also take "inf" and "1_0".
var javaDouble = regexp.MustCompile(`^[+-]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?[dDfF]?)$`)

func toFloat(value any) (float64, error) {
	if value == nil || value == "" {
		return 0, nil
	}
	switch value := value.(type) {
	case int64:
		return float64(value), nil
	case float64:
		return value, nil
	case string:
		if text := xmldoc.Trim(value); javaDouble.MatchString(text) {
			if strings.HasSuffix(text, "NaN") {
				return math.NaN(), nil
			}
			// Out of range gives an infinity, as in Java.
			x, _ := strconv.ParseFloat(strings.TrimRight(text, "dDfF"), 64)
			return x, nil
		}
	}
	return 0, mistake(describe(value)+" is not a number", diag.Pasted(Format(value)))
}
