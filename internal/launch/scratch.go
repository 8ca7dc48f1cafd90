package launch

import (
	"fmt"
	"os"
	"path/filepath"
)

// Scratch is the private folder of one launch's temporary files. It is made when it is first needed.
type Scratch struct {
	parent, dir string
}

// NewScratch returns a Scratch among the client's temporary files.
func NewScratch(host Host) *Scratch {
	if parent := host.Getenv("TMPDIR"); filepath.IsAbs(parent) {
		return &Scratch{parent: parent}
	}
	return &Scratch{}
}

// Path returns where a file of that name belongs.
func (s *Scratch) Path(name string) (string, error) {
	if s.dir == "" {
		dir, err := os.MkdirTemp(s.parent, "tandem-launch")
		if err != nil {
			return "", fmt.Errorf("cannot make a folder for temporary files: %w", err)
		}
		s.dir = dir
	}
	return filepath.Join(s.dir, name), nil
}

// Write makes a file and returns its path.
func (s *Scratch) Write(name string, content []byte) (string, error) {
	path, err := s.Path(name)
	if err == nil {
		err = os.WriteFile(path, content, 0o600)
	}
	return path, err
}

// Dir returns the folder, or "" if none was needed.
func (s *Scratch) Dir() string { return s.dir }

// Remove removes the folder with all that is in it.
func (s *Scratch) Remove() error { return os.RemoveAll(s.dir) }
