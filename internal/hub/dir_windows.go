package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// shortTempDir is left to the system.
const shortTempDir = ""

func defaultRuntimeDir() (string, error) {
	local, err := windows.KnownFolderPath(windows.FOLDERID_LocalAppData, 0)
	if err != nil {
		return "", fmt.Errorf("cannot find the local application data folder (%w); set %s", err, dirVariable)
	}
	return filepath.Join(local, "tandem"), nil
}

// makePrivate does what the mode 0700 does elsewhere. A folder would otherwise inherit its parent's permissions, which
// outside the user's profile admit everyone.
func makePrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	// Nothing is inherited, and the user and the system have all rights to the folder and to what is made in it.
	security, err := windows.SecurityDescriptorFromString(fmt.Sprintf("O:%[1]sD:P(A;OICI;FA;;;%[1]s)(A;OICI;FA;;;SY)", user.User.Sid))
	if err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	attributes := windows.SecurityAttributes{SecurityDescriptor: security}
	attributes.Length = uint32(unsafe.Sizeof(attributes))
	if err := windows.CreateDirectory(name, &attributes); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// checkPrivate admits the user, and the system and its administrators, whom nothing keeps out anyway.
func checkPrivate(path string, _ fs.FileInfo) error {
	user, userErr := windows.GetCurrentProcessToken().GetTokenUser()
	security, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT,
		windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err := errors.Join(userErr, err); err != nil {
		return fmt.Errorf("has permissions that cannot be read (%w); remove it", err)
	}
	trusted := func(sid *windows.SID) bool {
		return sid.Equals(user.User.Sid) || sid.IsWellKnown(windows.WinLocalSystemSid) ||
			sid.IsWellKnown(windows.WinBuiltinAdministratorsSid) || sid.IsWellKnown(windows.WinCreatorOwnerSid) ||
			sid.IsWellKnown(windows.WinCreatorOwnerRightsSid)
	}
	if owner, _, err := security.Owner(); err != nil || owner == nil || !trusted(owner) {
		return errors.New("belongs to another user; have it removed")
	}
	open := errors.New("is open to other users; take their access away")
	list, _, err := security.DACL()
	if err != nil || list == nil {
		return open
	}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(list, i, &entry) != nil {
			return open
		}
		if entry.Header.AceType == windows.ACCESS_DENIED_ACE_TYPE {
			continue
		}
		// Other kinds of entry, such as conditional ones, can grant access too.
		if entry.Header.AceType != windows.ACCESS_ALLOWED_ACE_TYPE || !trusted((*windows.SID)(unsafe.Pointer(&entry.SidStart))) {
			return open
		}
	}
	return nil
}

// nobodyListens tells a missing or stale socket from one that is busy or forbidden, and so must not be replaced.
func nobodyListens(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, windows.WSAECONNREFUSED) || errors.Is(err, windows.WSAENETDOWN)
}
