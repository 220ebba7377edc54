package proc

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// killTimeout bounds the wait for terminated processes to go.
const killTimeout = 10 * time.Second

var getProcessMemoryInfo = windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")

// tree is a job object that kills its processes when its last handle closes,
// which the system does for us when we die.
type tree struct{ job windows.Handle }

func startTree(cmd *exec.Cmd) (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("creating its job object: %w", err)
	}
	t := &tree{job: job}
	if err := t.start(cmd); err != nil {
		t.release()
		return nil, err
	}
	return t, nil
}

func (t *tree) start(cmd *exec.Cmd) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return fmt.Errorf("setting up its job object: %w", err)
	}
	// Suspended, it cannot start anything before it has joined the job.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
	if batchName.MatchString(cmd.Path) {
		if err := throughInterpreter(cmd); err != nil {
			return err
		}
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := t.adopt(uint32(cmd.Process.Pid)); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return fmt.Errorf("putting it in its job object: %w", err)
	}
	return nil
}

// throughInterpreter has the system's cmd.exe run a batch file.
func throughInterpreter(cmd *exec.Cmd) error {
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	cmd.SysProcAttr.CmdLine, err = batchCommandLine(filepath.FromSlash(cmd.Path), cmd.Args[1:])
	cmd.Path = filepath.Join(system, "cmd.exe")
	return err
}

func (t *tree) adopt(pid uint32) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid)
	if err != nil {
		return err
	}
	defer closeHandle(process)
	if err := windows.AssignProcessToJobObject(t.job, process); err != nil {
		return err
	}
	return resume(pid)
}

// resume finds the new process's only thread, whose handle exec does not keep.
func resume(pid uint32) error {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer closeHandle(snapshot)
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	err = windows.Thread32First(snapshot, &entry)
	for err == nil && entry.OwnerProcessID != pid {
		err = windows.Thread32Next(snapshot, &entry)
	}
	if err != nil {
		return err
	}
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
	if err != nil {
		return err
	}
	defer closeHandle(thread)
	_, err = windows.ResumeThread(thread)
	return err
}

func (t *tree) kill() {
	_ = windows.TerminateJobObject(t.job, 1)
	for deadline := time.Now().Add(killTimeout); len(t.members()) > 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}

func (t *tree) release() { closeHandle(t.job) }

func (t *tree) members() []uintptr {
	// This is JOBOBJECT_BASIC_PROCESS_ID_LIST.
	list := new(struct {
		assigned, listed uint32
		pids             [1024]uintptr
	})
	_ = windows.QueryInformationJobObject(t.job, windows.JobObjectBasicProcessIdList,
		uintptr(unsafe.Pointer(list)), uint32(unsafe.Sizeof(*list)), nil)
	return list.pids[:list.listed]
}

func (t *tree) memory() int64 {
	var total int64
	for _, pid := range t.members() {
		process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
		if err != nil {
			continue
		}
		// This is PROCESS_MEMORY_COUNTERS.
		var counters struct {
			_, _          uint32
			_, workingSet uintptr
			_             [6]uintptr
		}
		_, _, _ = getProcessMemoryInfo.Call(uintptr(process), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters))
		total += int64(counters.workingSet)
		closeHandle(process)
	}
	return total
}

func (t *tree) cpuTime() time.Duration {
	// This is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, with times in units of 100 ns.
	accounts := new(struct {
		user, kernel int64
		_            [2]int64
		_            [4]uint32
	})
	_ = windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(accounts)), uint32(unsafe.Sizeof(*accounts)), nil)
	return time.Duration(accounts.user+accounts.kernel) * 100
}

// Alive reports whether a process with this id is running.
func Alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return errors.Is(err, windows.ERROR_ACCESS_DENIED)
	}
	defer closeHandle(process)
	state, err := windows.WaitForSingleObject(process, 0)
	return err == nil && state == uint32(windows.WAIT_TIMEOUT)
}

func closeHandle(handle windows.Handle) { _ = windows.CloseHandle(handle) }
