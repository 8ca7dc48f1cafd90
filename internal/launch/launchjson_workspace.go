package launch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// maxWorkspaceFiles bounds the .code-workspace files that are read of one folder.
const maxWorkspaceFiles = 10

// launchFile is a file with configurations, and what its variables stand for.
type launchFile struct {
	launchJSON
	// home is ${workspaceFolder}. A window of several folders has none.
	home    string
	folders map[string]string // by name
}

// launchFiles lists the files of a workspace that may hold configurations: launch.json first.
func launchFiles(workspace string) (paths []string) {
	path := filepath.Join(workspace, ".vscode", "launch.json")
	if _, err := os.Stat(path); !os.IsNotExist(err) {
		paths = append(paths, path)
	}
	entries, _ := os.ReadDir(workspace)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".code-workspace" && len(paths) < maxWorkspaceFiles {
			paths = append(paths, filepath.Join(workspace, entry.Name()))
		}
	}
	return paths
}

func readLaunchFile(workspace, path string) (launchFile, error) {
	if filepath.Ext(path) == ".json" {
		file := launchFile{home: workspace, folders: map[string]string{filepath.Base(workspace): workspace}}
		err := readSettings(path, &file.launchJSON, `"configurations" and "compounds" are arrays of objects`)
		return file, err
	}
	var window struct {
		Folders []struct{ Name, Path string }
		Launch  launchJSON
	}
	err := readSettings(path, &window, `"folders", and the "configurations" of "launch", are arrays of objects`)
	file := launchFile{launchJSON: window.Launch, folders: map[string]string{}}
	for _, folder := range window.Folders {
		dir := filepath.Clean(within(workspace, folder.Path))
		if file.folders[cmp.Or(folder.Name, filepath.Base(dir))] = dir; len(window.Folders) == 1 {
			file.home = dir
		}
	}
	return file, err
}

// folder returns what ${workspaceFolder} or ${workspaceFolder:NAME} stands for.
func (f launchFile) folder(variable, name string) (string, error) {
	switch dir := f.folders[name]; {
	case name == "" && f.home != "":
		return f.home, nil
	case name == "":
		return "", fmt.Errorf("%.80s does not say which folder of the window it means; write ${workspaceFolder:NAME}", variable)
	case dir != "":
		return dir, nil
	}
	return "", fmt.Errorf("only an editor knows %.80s, another folder of its window; write the path in its place", variable)
}
