package control

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"strings"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

const pipePrefix = `\\.\pipe\sextant-`

// listenAt returns the address that it took. Where there are no Unix sockets, as on
// Windows Server 2016 and under Wine, that is a named pipe which only this user can open.
func listenAt(socket string) (net.Listener, string, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "unix", socket)
	if !errors.Is(err, windows.WSAEAFNOSUPPORT) {
		return listener, socket, err
	}
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, "", err
	}
	// Pipes share one namespace, so another user could take a name that can be foreseen.
	pipe, sid := pipePrefix+rand.Text(), user.User.Sid.String()
	listener, err = winio.ListenPipe(pipe, &winio.PipeConfig{SecurityDescriptor: "O:" + sid + "D:P(A;;GA;;;" + sid + ")"})
	return listener, pipe, err
}

func dialAt(ctx context.Context, address string) (net.Conn, error) {
	if !strings.HasPrefix(address, pipePrefix) {
		return dialSocket(ctx, address)
	}
	connection, err := winio.DialPipeContext(ctx, address)
	if err != nil {
		return nil, err
	}
	// After a crash, another user could have taken the name.
	if !isOurs(connection) {
		_ = connection.Close()
		return nil, errors.New("the pipe belongs to another user")
	}
	return connection, nil
}

func isOurs(pipe net.Conn) bool {
	file, hasHandle := pipe.(interface{ Fd() uintptr })
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil || !hasHandle {
		return false
	}
	descriptor, err := windows.GetSecurityInfo(
		windows.Handle(file.Fd()), windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION,
	)
	if err != nil {
		return false
	}
	owner, _, err := descriptor.Owner()
	return err == nil && owner != nil && owner.Equals(user.User.Sid)
}
