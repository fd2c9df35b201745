/* Starts Wine's own cmd with two faults of Wine 8.0 mended: a program on a ConPTY gets no standard
   handles, and cmd dies at Ctrl-C. Built as a library, this file is what is loaded into cmd for the second. */
#include <windows.h>

static BOOL WINAPI outlive_interrupt(DWORD event)
{
	return event == CTRL_C_EVENT;
}

#ifdef LIBRARY

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved)
{
	return reason != DLL_PROCESS_ATTACH || SetConsoleCtrlHandler(outlive_interrupt, TRUE);
}

#else

static HANDLE open_console(const WCHAR *name)
{
	SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
	return CreateFileW(name, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &inherited, OPEN_EXISTING, 0, NULL);
}

static BOOL load_library(HANDLE cmd)
{
	static const WCHAR library[] = L"C:\\shim\\interrupt.dll";
	LPTHREAD_START_ROUTINE load = (LPTHREAD_START_ROUTINE)GetProcAddress(GetModuleHandleW(L"kernel32"), "LoadLibraryW");
	void *name = VirtualAllocEx(cmd, NULL, sizeof library, MEM_COMMIT, PAGE_READWRITE);
	return WriteProcessMemory(cmd, name, library, sizeof library, NULL) &&
		WaitForSingleObject(CreateRemoteThread(cmd, NULL, 0, load, name, 0, NULL), INFINITE) == WAIT_OBJECT_0;
}

int main(void)
{
	STARTUPINFOW startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
	PROCESS_INFORMATION cmd;
	DWORD status = 1;

	startup.hStdInput = open_console(L"CONIN$");
	startup.hStdOutput = startup.hStdError = open_console(L"CONOUT$");
	SetConsoleCtrlHandler(outlive_interrupt, TRUE);
	if (CreateProcessW(L"C:\\windows\\system32\\cmd.exe", GetCommandLineW(), NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL, &startup, &cmd) &&
		load_library(cmd.hProcess)) {
		ResumeThread(cmd.hThread);
		WaitForSingleObject(cmd.hProcess, INFINITE);
		GetExitCodeProcess(cmd.hProcess, &status);
	}
	return (int)status;
}

#endif
