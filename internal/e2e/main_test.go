package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const moduleRoot = "../.."

var binaryDir string

func TestMain(m *testing.M) {
	// The cases mostly wait on the daemon's timers, so more of them run at once than
	// there are cores. The command line can still say otherwise.
	err := flag.Set("test.parallel", "12")
	if err == nil {
		binaryDir, err = os.MkdirTemp("", "sf-e2e-")
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(binaryDir)
	m.Run()
}

// binary builds sf, once, and returns its path.
var binary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(binaryDir, "sf")
	if output, err := exec.Command("go", "build", "-C", moduleRoot, "-o", path, "./cmd/sf").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build sf: %w\n%s", err, output)
	}
	return path, dependOnSources()
})

// dependOnSources lists the module's directories. go test reuses a result until
// something that the test itself has read changes, and does not see what go build reads.
func dependOnSources() error {
	return filepath.WalkDir(moduleRoot, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
}

// parallel runs a case beside the others. Under -short only the essential ones run.
func parallel(t *testing.T, name string, essential bool, run func(*testing.T)) {
	t.Helper()
	if essential || !testing.Short() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t)
		})
	}
}
