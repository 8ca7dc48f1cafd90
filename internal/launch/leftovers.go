package launch

import (
	"crypto/rand"
	"maps"
	"os"
	"slices"
	"time"

	ps "github.com/shirou/gopsutil/v4/process"
)

// markVariable has a value for each launch, which all its processes inherit. Once their supervisor has been killed,
// nothing else tells that a daemon was one of them.
const markVariable = "TANDEM_LAUNCH"

// withMark also returns the entry that the program's environment will have.
func withMark(command Command) (marked Command, entry string) {
	value := rand.Text()
	env := map[string]string{}
	maps.Copy(env, command.Env)
	env[markVariable], command.Env = value, env
	return command, markVariable + "=" + value
}

// killMarked ends the processes that have entry in their environment, with their descendants. Where processes cannot
// be read, as on Windows, it finds none; there the job object ends them.
func killMarked(entry string) {
	for range maxKills {
		left := findMarked(entry)
		if len(left) == 0 {
			return
		}
		for _, found := range left {
			if process, err := os.FindProcess(found.PID); err == nil {
				if found.Runs() { // on Linux the handle is now that very process's
					_ = process.Kill()
				}
				_ = process.Release()
			}
		}
		time.Sleep(killInterval)
	}
}

// findMarked reads only this user's processes that are younger than this one.
func findMarked(entry string) (found []Service) {
	self, err := Inspect(os.Getpid())
	if err != nil {
		return nil
	}
	pids, _ := ps.Pids()
	children := map[int][]Service{}
	for _, pid := range pids {
		info, err := Inspect(int(pid))
		if err != nil || !info.Ours || info.Birth < self.Birth {
			continue
		}
		if started, _ := readOriginal(info.PID); slices.Contains(started.env, entry) {
			found = append(found, info.Service)
		} else {
			children[info.Parent] = append(children[info.Parent], info.Service)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].PID]...)
	}
	return found
}
