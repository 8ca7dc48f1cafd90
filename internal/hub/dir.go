package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

const (
	dirVariable = "TANDEM_RUNTIME_DIR"

	socketName = "hub.sock"
	lockName   = "start.lock"
	logName    = "hub.log"
	pidName    = "hub.pid" // names the latest hub, which may have ended

	// maxSocketPath is what fits in sun_path on every system.
	maxSocketPath = 103
)

// runtimeDir is a hub's directory, known to be private to this user.
type runtimeDir string

// findRuntimeDir looks at no variable but its own: MCP clients strip the environment, and would get a second hub.
func findRuntimeDir() (string, error) {
	if path := os.Getenv(dirVariable); path != "" {
		return path, nil
	}
	return defaultRuntimeDir()
}

// openRuntimeDir makes the directory if need be. Whoever can reach the socket can run programs as this user.
func openRuntimeDir(path string) (runtimeDir, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	mkdirErr := makePrivate(path)
	info, err := os.Lstat(path)
	switch {
	case err != nil && mkdirErr != nil:
		err = fmt.Errorf("cannot be made (%w); make it", mkdirErr)
	case err != nil:
		err = fmt.Errorf("cannot be read (%w); check it", err)
	case info.Mode()&fs.ModeSymlink != 0:
		err = errors.New("is a link; remove the link")
	case !info.IsDir():
		err = errors.New("is not a directory; remove it")
	default:
		err = checkPrivate(path, info)
	}
	if err != nil {
		return "", fmt.Errorf("the runtime directory %s %w, or set %s to a directory that only you can enter", path, err, dirVariable)
	}
	return runtimeDir(path), nil
}

func (d runtimeDir) file(name string) string { return filepath.Join(string(d), name) }

func (d runtimeDir) dial() (*link, error) {
	// Windows refuses a connection to a missing socket just as to a stale one.
	if _, err := os.Lstat(d.file(socketName)); errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	address, release, err := d.address()
	if err != nil {
		return nil, err
	}
	defer release()
	conn, err := net.DialUnix("unix", nil, address)
	if err != nil {
		return nil, err
	}
	// A client is about to send its environment.
	if err := checkPeer(conn); err != nil {
		conn.Close()
		return nil, fmt.Errorf("%s is not your hub: %w", d.file(socketName), err)
	}
	return newLink(conn), nil
}

// checkPeer backs up the directory's check, which is of one moment: its mode can change, and whoever may write to
// its parent can swap it.
func checkPeer(conn *net.UnixConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var uid int
	if closed := raw.Control(func(fd uintptr) { uid, err = peerUser(fd) }); closed != nil {
		return closed
	}
	if err != nil {
		return fmt.Errorf("cannot tell the user at the other end: %w", err)
	}
	if uid != os.Geteuid() {
		return fmt.Errorf("another user (id %d) is at the other end", uid)
	}
	return nil
}

// listen also returns the way to stop listening.
func (d runtimeDir) listen() (*net.UnixListener, func(), error) {
	address, release, err := d.address()
	if err != nil {
		return nil, nil, err
	}
	defer release()
	listener, err := net.ListenUnix("unix", address)
	if err != nil {
		return nil, nil, err
	}
	listener.SetUnlinkOnClose(false)
	ours, _ := os.Lstat(d.file(socketName))
	return listener, func() {
		// The name goes first, and only if it is still ours: from then on it may be a successor's.
		if now, err := os.Lstat(d.file(socketName)); err == nil && os.SameFile(ours, now) {
			os.Remove(d.file(socketName))
		}
		listener.Close()
	}, nil
}

// address names the socket until release is called. A path that is too long is reached through a short, private link.
func (d runtimeDir) address() (address *net.UnixAddr, release func(), err error) {
	if path := d.file(socketName); len(path) <= maxSocketPath {
		return &net.UnixAddr{Net: "unix", Name: path}, func() {}, nil
	}
	short, err := os.MkdirTemp(shortTempDir, "tandem-link")
	if err == nil {
		release = func() { os.RemoveAll(short) }
		alias := filepath.Join(short, "d")
		if err = os.Symlink(string(d), alias); err == nil {
			return &net.UnixAddr{Net: "unix", Name: filepath.Join(alias, socketName)}, release, nil
		}
		release()
	}
	return nil, nil, fmt.Errorf("the path %s is too long for a socket (%w); set %s to a shorter one", d, err, dirVariable)
}
