package localtest

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// Window is the context length that the tiny model claims.
const Window = 32_768

const (
	width       = 64
	feedForward = 128
	alignment   = 32
)

// GGUF's codes for the types of metadata.
const (
	typeUint32  uint32 = 4
	typeInt32   uint32 = 5
	typeFloat32 uint32 = 6
	typeString  uint32 = 8
	typeArray   uint32 = 9
)

// GGUF returns a model of about 320 KB that real servers load. Whatever it is
// asked, it writes random letters and soon stops: every token has the same
// embedding, its one block adds nothing, and only the letters and the end of
// text have output weights.
func GGUF() []byte {
	const unknown, control, byteToken, normal = 2, 3, 6, 1
	tokens, kinds := []string{"<unk>", "<s>", "</s>"}, []int32{unknown, control, control}
	for b := range 256 {
		tokens, kinds = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(kinds, byteToken)
	}
	for _, r := range "▁abcdefghijklmnopqrstuvwxyz" {
		tokens, kinds = append(tokens, string(r)), append(kinds, normal)
	}

	var w writer
	w.meta("general.architecture", typeString, "llama")
	w.meta("general.file_type", typeUint32, uint32(0))
	w.meta("llama.context_length", typeUint32, uint32(Window))
	w.meta("llama.block_count", typeUint32, uint32(1))
	w.meta("llama.embedding_length", typeUint32, uint32(width))
	w.meta("llama.feed_forward_length", typeUint32, uint32(feedForward))
	w.meta("llama.attention.head_count", typeUint32, uint32(2))
	w.meta("llama.attention.head_count_kv", typeUint32, uint32(2))
	w.meta("llama.attention.layer_norm_rms_epsilon", typeFloat32, float32(1e-5))
	w.meta("llama.rope.dimension_count", typeUint32, uint32(width/2))
	w.meta("tokenizer.ggml.model", typeString, "llama")
	w.meta("tokenizer.ggml.tokens", typeArray, typeString, uint64(len(tokens)), tokens)
	w.meta("tokenizer.ggml.scores", typeArray, typeFloat32, uint64(len(tokens)), make([]float32, len(tokens)))
	w.meta("tokenizer.ggml.token_type", typeArray, typeInt32, uint64(len(tokens)), kinds)
	w.meta("tokenizer.ggml.bos_token_id", typeUint32, uint32(1))
	w.meta("tokenizer.ggml.eos_token_id", typeUint32, uint32(2))

	one, zero := func(int) float32 { return 1 }, func(int) float32 { return 0 }
	w.tensor("token_embd", len(tokens), width, one)
	w.tensor("output", len(tokens), width, func(row int) float32 {
		switch {
		case tokens[row] == "</s>":
			return 0.2001 // in a tie, a sampler may always cut it off
		case len(tokens[row]) == 1:
			return 0.2
		}
		return 0
	})
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		w.tensor(name, 1, width, one)
	}
	for _, name := range []string{"q", "k", "v", "output"} {
		w.tensor("blk.0.attn_"+name, width, width, zero)
	}
	w.tensor("blk.0.ffn_gate", feedForward, width, zero)
	w.tensor("blk.0.ffn_up", feedForward, width, zero)
	w.tensor("blk.0.ffn_down", width, feedForward, zero)

	var file bytes.Buffer
	put(&file, []byte("GGUF"), uint32(3), w.tensors, w.keys, w.metadata.Bytes(), w.index.Bytes())
	put(&file, make([]byte, (alignment-file.Len()%alignment)%alignment), w.weights.Bytes())
	return file.Bytes()
}

type writer struct {
	metadata, index, weights bytes.Buffer
	keys, tensors            uint64
}

func (w *writer) meta(key string, values ...any) {
	w.keys++
	put(&w.metadata, key)
	put(&w.metadata, values...)
}

// tensor adds 32-bit weights that are the same along each row.
func (w *writer) tensor(name string, rows, columns int, value func(row int) float32) {
	w.tensors++
	shape := []uint64{uint64(columns), uint64(rows)}
	if rows == 1 {
		shape = shape[:1]
	}
	put(&w.index, name+".weight", uint32(len(shape)), shape, uint32(0), uint64(w.weights.Len()))
	for i := range rows * columns {
		put(&w.weights, value(i/columns))
	}
}

func put(to *bytes.Buffer, values ...any) {
	for _, value := range values {
		switch v := value.(type) {
		case string:
			put(to, uint64(len(v)), []byte(v))
		case []string:
			for _, s := range v {
				put(to, s)
			}
		default:
			_ = binary.Write(to, binary.LittleEndian, v) // all have a fixed size
		}
	}
}
