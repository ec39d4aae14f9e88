package pdf

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/cpu"
)

// ErrNotCompiled says that the cache holds no usable code, and that Compile must run first.
var ErrNotCompiled = errors.New("the PDF reader is not compiled yet")

// Compile fills the cache folder with PDFium's machine code, in place of
// anything stale or broken. It never sees a document, so that no document can
// have a hand in the code that reads later ones.
func Compile(cache string) error {
	if _, err := load(cache); err == nil { // another reader asked first
		return nil
	}
	old, err := os.ReadDir(cache)
	for _, entry := range old {
		err = errors.Join(err, os.RemoveAll(filepath.Join(cache, entry.Name())))
	}
	if err != nil {
		return err
	}
	_, err = compiled(cache)
	return err
}

// load starts PDFium from the cache. With no cache it is interpreted, which
// starts sooner than compiling anew, and runs slower.
func load(cache string) (pdfium.Pdfium, error) {
	if cache == "" {
		return start(wazero.NewRuntimeConfigInterpreter())
	}
	// wazero names a finished entry by a hash. It cannot be asked whether it has one.
	pattern := filepath.Join(cache, edition(), "*", strings.Repeat("?", 2*sha256.Size))
	if entries, _ := filepath.Glob(pattern); len(entries) == 0 {
		return nil, ErrNotCompiled
	}
	engine, err := compiled(cache)
	if err != nil {
		return nil, errors.Join(ErrNotCompiled, err)
	}
	return engine, nil
}

func compiled(cache string) (pdfium.Pdfium, error) {
	entries, err := wazero.NewCompilationCacheWithDir(filepath.Join(cache, edition()))
	if err != nil {
		return nil, err
	}
	return start(wazero.NewRuntimeConfig().WithCompilationCache(entries))
}

// edition names what the machine code depends on: the libraries' versions and the processor.
func edition() string {
	sum := sha256.New()
	fmt.Fprint(sum, cpu.X86, cpu.ARM64)
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if strings.HasSuffix(module.Path, "/go-pdfium") || strings.HasSuffix(module.Path, "/wazero") {
				fmt.Fprint(sum, module.Version)
			}
		}
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// start gives an engine that lasts as long as the process.
func start(config wazero.RuntimeConfig) (pdfium.Pdfium, error) {
	pool, err := webassembly.Init(webassembly.Config{
		MaxIdle: 1, MaxTotal: 1, Stdout: io.Discard, Stderr: io.Discard,
		FSConfig: wazero.NewFSConfig(), // no files; the default is the whole disk
		RuntimeConfig: config.WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithDebugInfoEnabled(false),
	})
	if err != nil {
		return nil, err
	}
	return pool.GetInstanceWithContext(context.Background())
}
