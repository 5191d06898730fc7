package fn

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"unicode/utf16"

	"github.com/runnel/runnel/engine/internal/types"
)

func hashFunctions() []*Scalar {
	digest := func(name, algorithm, start string, newHash func() hash.Hash) *Scalar {
		return function(name+"(text)", "Gives the "+algorithm+" digest of text or bytes, in hexadecimal.",
			Example{"LEFT(" + name + "('abc'), 8)", start},
			takes(aString).gives(types.String).byKernel(eachRowWith(func() func(*row) {
				h := newHash()
				return func(r *row) { r.setDigest(h) }
			})))
	}
	return []*Scalar{
		digest("MD5", "MD5", "90015098", md5.New),
		digest("SHA1", "SHA-1", "a9993e36", sha1.New),
		digest("SHA224", "SHA-224", "23097d22", sha256.New224),
		digest("SHA256", "SHA-256", "ba7816bf", sha256.New),
		digest("SHA384", "SHA-384", "cb00753f", sha512.New384),
		digest("SHA512", "SHA-512", "ddaf35a1", sha512.New),
		function("SHA2(text, bits)", "Gives the SHA-2 digest of 224, 256, 384 or 512 bits, in hexadecimal.",
			Example{"LEFT(SHA2('abc', 256), 8)", "ba7816bf"}, takes(aString, anInt).gives(types.String).failing().byKernel(eachRowWith(newSHA2))),
		function("HASH_CODE(x)", "Gives Java's hash code of an integer, or the absolute value of that of a text.",
			Example{"HASH_CODE('abc')", "96354"}, takes(oneOf(aText, anInt)).gives(types.Int).with(bindHashCode)),
	}
}

func (r *row) setDigest(h hash.Hash) {
	buf := r.startWith(r.text(0))
	h.Reset()
	h.Write(buf)
	buf = h.Sum(buf[:0])
	buf = hex.AppendEncode(buf, buf)
	r.build(append(buf[:0], buf[h.Size():]...))
}

func newSHA2() func(*row) {
	hashes := map[int64]hash.Hash{224: sha256.New224(), 256: sha256.New(), 384: sha512.New384(), 512: sha512.New()}
	return func(r *row) {
		if h, ok := hashes[r.int(1)]; ok {
			r.setDigest(h)
		} else {
			r.err = failure("SHA2 has no digest of %d bits", r.int(1)).Hintf("use 224, 256, 384 or 512")
		}
	}
}

func bindHashCode(_ *Call, b *Binding) error {
	switch t := b.Params[0]; {
	case t.IsText():
		b.NewKernel = eachRow(func(r *row) {
			var code int32
			for _, char := range r.text(0) {
				var units [2]uint16
				for _, u := range utf16.AppendRune(units[:0], char) {
					code = 31*code + int32(u)
				}
			}
			r.setInt(int64(max(code, -code)))
		})
	case t.Kind == types.KindBigInt:
		b.NewKernel = eachRow(func(r *row) { r.setInt(int64(int32(r.int(0) ^ r.int(0)>>32))) })
	default:
		b.NewKernel = eachRow(func(r *row) { r.setInt(r.int(0)) })
	}
	return nil
}
