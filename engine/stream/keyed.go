package stream

import "github.com/runnel/runnel/engine/internal/flow"

// KeyedStream is a stream whose records meet by key. The function of the next
// step can keep state for each key. The records of one key from one source keep
// their order.
type KeyedStream struct{ DataStream }

// KeyBy partitions the records by a key: field names such as "Word" or
// "Seller.City", field positions, or one func(T) K.
func (s *DataStream) KeyBy(key ...any) *KeyedStream {
	return &KeyedStream{*streamOf(flow.Of(s).KeyBy("KeyBy", key))}
}

func (k *KeyedStream) reduce(step string, argument any) *DataStream {
	return streamOf(flow.Of(k).Reduce(step, argument))
}

// Reduce combines each record with its key's result so far, with a
// func(T, T) T, and emits the new result. In batch mode it emits only the last.
func (k *KeyedStream) Reduce(f any) *DataStream { return k.reduce("Reduce", f) }

// Sum is a Reduce that adds up a field, given by name or position. The other
// fields keep the values of the key's first record.
func (k *KeyedStream) Sum(field any) *DataStream { return k.reduce("Sum", field) }

// Min is like Sum, for the least value of a field.
func (k *KeyedStream) Min(field any) *DataStream { return k.reduce("Min", field) }

// Max is like Sum, for the greatest value of a field.
func (k *KeyedStream) Max(field any) *DataStream { return k.reduce("Max", field) }

// MinBy is a Reduce that keeps the first record with the least value of a field.
func (k *KeyedStream) MinBy(field any) *DataStream { return k.reduce("MinBy", field) }

// MaxBy is a Reduce that keeps the first record with the greatest value of a field.
func (k *KeyedStream) MaxBy(field any) *DataStream { return k.reduce("MaxBy", field) }
