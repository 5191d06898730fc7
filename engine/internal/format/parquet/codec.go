package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	spec "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// Used on whole buffers only, these start no goroutine. Their options are valid.
var (
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxPageBytes), zstd.WithDecodeAllCapLimit(true))
		return d
	})
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))
		return e
	})
)

// decompress fills out, which has just the size that the page claims.
func decompress(codec spec.CompressionCodec, out, packed []byte) (err error) {
	n := len(out)
	switch {
	case n == 0:
	case codec == spec.Uncompressed:
		n = copy(out, packed)
	case codec == spec.Snappy:
		if n, err = s2.DecodedLen(packed); n == len(out) {
			_, err = s2.Decode(out, packed)
		}
	case codec == spec.Zstd:
		var result []byte
		result, err = zstdDecoder().DecodeAll(packed, out[:0])
		n = len(result)
	case codec == spec.Gzip:
		var r *gzip.Reader
		if r, err = gzip.NewReader(bytes.NewReader(packed)); err == nil {
			err = readExactly(r, out)
		}
	case codec == spec.Brotli:
		err = readExactly(brotli.NewReader(bytes.NewReader(packed)), out)
	case codec == spec.Lz4 && decompressHadoop(out, packed):
	case codec == spec.Lz4 || codec == spec.Lz4Raw:
		n, err = lz4.UncompressBlock(packed, out)
	default:
		return fmt.Errorf("the compression %s is not supported", codec)
	}
	if err != nil || n != len(out) {
		return errDamaged
	}
	return nil
}

// readExactly reads on to the end, where a stream has its checksum.
func readExactly(r io.Reader, out []byte) error {
	if _, err := io.ReadFull(r, out); err != nil {
		return err
	}
	if extra, err := io.Copy(io.Discard, io.LimitReader(r, 1)); extra > 0 || err != nil {
		return errDamaged
	}
	return nil
}

// decompressHadoop reads LZ4 blocks that each follow their two sizes. Some writers
// mean that by the codec LZ4, and others a bare block.
func decompressHadoop(out, packed []byte) bool {
	for len(packed) >= 8 {
		size, packedSize := uint64(binary.BigEndian.Uint32(packed)), uint64(binary.BigEndian.Uint32(packed[4:]))
		if packed = packed[8:]; size > uint64(len(out)) || packedSize > uint64(len(packed)) {
			return false
		}
		if n, err := lz4.UncompressBlock(packed[:packedSize], out[:size]); err != nil || uint64(n) != size {
			return false
		}
		out, packed = out[size:], packed[packedSize:]
	}
	return len(out) == 0
}

// compress packs data into the memory of buf.
func compress(codec spec.CompressionCodec, buf, data []byte) ([]byte, error) {
	switch codec {
	case spec.Snappy:
		return s2.EncodeSnappy(buf[:cap(buf)], data), nil
	case spec.Zstd:
		return zstdEncoder().EncodeAll(data, buf[:0]), nil
	case spec.Gzip:
		out := bytes.NewBuffer(buf[:0])
		w := gzip.NewWriter(out)
		_, _ = w.Write(data) // Close reports the error
		err := w.Close()
		return out.Bytes(), err
	default:
		return append(buf[:0], data...), nil
	}
}
