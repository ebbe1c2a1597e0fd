package family

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/howdah/howdah/hpdl/props"
)

// Mask returns a copy of a value with no secret in any string that its exported fields, elements and
// map values hold. A struct whose ID names a job is masked with the secrets of that job's family, and
// the rest with the subject's. It leaves alone the keys of maps, the fields that
// plainFields names, and those tagged `secret:"-"`. After an error nothing may be shown.
func Mask[T any](v *View, value T) (T, error) { return maskFor(v, v.subject, value) }

func maskFor[T any](v *View, id string, value T) (T, error) {
	v.mask(id, reflect.ValueOf(&value).Elem())
	if v.err != nil {
		var nothing T
		return nothing, fmt.Errorf("find the passwords to mask: %s", v.err.Error())
	}
	return value, nil
}

// Error returns an error whose message is masked, or nil for nil.
func (v *View) Error(err error) error {
	if err == nil {
		return nil
	}
	message, failure := Mask(v, err.Error())
	if failure != nil {
		return failure
	}
	return maskedError{message: message, cause: err}
}

type maskedError struct {
	message string
	cause   error
}

func (e maskedError) Error() string { return e.message }
func (e maskedError) Unwrap() error { return e.cause }

// MaskAbout is Mask for what comes of a job's properties, such as its name or a message that
// it sends. It reads none of the job's nodes, which would cost a query for each event.
func MaskAbout[T any](ctx context.Context, s *Service, id string, value T) (T, error) {
	_, v := s.View(ctx)
	id = jobOf(id)
	if id != "" {
		// The job's own record may show that its name needs no masking.
		_, v.err = v.member(id)
	}
	return maskFor(v, id, value)
}

// plainFields hold the engine's own words or users' names, which programs
// rely on. So does a field or a key whose name ends in Status.
var plainFields = []string{"kind", "type", "apptype", "user", "group", "acl", "transition", "level", "tone", "verdict"}

func isPlain(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "status") || slices.Contains(plainFields, name)
}

// mask changes a value that the caller owns. It copies whatever that refers to, which may be shared or cached.
func (v *View) mask(id string, value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(v.text(id, value.String()))
	case reflect.Struct:
		v.maskStruct(id, value)
	case reflect.Pointer:
		if !value.IsNil() {
			value.Set(v.masked(id, value.Elem()).Addr())
		}
	case reflect.Interface:
		if !value.IsNil() {
			value.Set(v.masked(id, value.Elem()))
		}
	case reflect.Slice:
		if value.Len() > 0 {
			value.Set(reflect.AppendSlice(reflect.Zero(value.Type()), value))
			v.maskElements(id, value)
		}
	case reflect.Array:
		v.maskElements(id, value)
	case reflect.Map:
		if value.Len() > 0 {
			value.Set(v.maskedMap(id, value))
		}
	default:
	}
}

func (v *View) masked(id string, value reflect.Value) reflect.Value {
	own := reflect.New(value.Type()).Elem()
	own.Set(value)
	v.mask(id, own)
	return own
}

func (v *View) maskElements(id string, list reflect.Value) {
	for i := range list.Len() {
		v.mask(id, list.Index(i))
	}
}

func (v *View) maskedMap(id string, value reflect.Value) reflect.Value {
	if conf, ok := reflect.TypeAssert[props.Map](value); ok {
		return reflect.ValueOf(v.masker(id).Props(conf))
	}
	own := reflect.MakeMapWithSize(value.Type(), value.Len())
	for key, element := range value.Seq2() {
		if !isPlain(key.String()) {
			element = v.masked(id, element)
		}
		own.SetMapIndex(key, element)
	}
	return own
}

func (v *View) maskStruct(id string, value reflect.Value) {
	l := layoutOf(value.Type())
	if l.id != nil {
		// An embedded struct that has the ID may be nil.
		if field, err := value.FieldByIndexErr(l.id); err == nil && jobOf(field.String()) != "" {
			id = jobOf(field.String())
		}
	}
	for _, i := range l.masked {
		v.mask(id, value.Field(i))
	}
}

// layout is what Mask needs to know of a struct's type.
type layout struct {
	// id leads to the field ID, if there is one.
	id []int
	// masked are the indexes of the fields to mask.
	masked []int
}

var layouts sync.Map // by reflect.Type

func layoutOf(t reflect.Type) *layout {
	if l, ok := layouts.Load(t); ok {
		return l.(*layout)
	}
	l := &layout{}
	if field, ok := t.FieldByName("ID"); ok && field.Type.Kind() == reflect.String {
		l.id = field.Index
	}
	for i := range t.NumField() {
		field := t.Field(i)
		visible := field.IsExported() || field.Anonymous && field.Type.Kind() == reflect.Struct
		plain := field.Tag.Get("secret") == "-" || field.Type.Kind() == reflect.String && isPlain(field.Name)
		if visible && !plain {
			l.masked = append(l.masked, i)
		}
	}
	layouts.Store(t, l)
	return l
}
