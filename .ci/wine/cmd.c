/* A library that mends two faults of Wine 8.0 in the cmd that loads it: a program on a
   ConPTY gets no standard handles, and cmd dies at Ctrl-C. */
#include <windows.h>

static BOOL WINAPI outlive_interrupt(DWORD event)
{
	return event == CTRL_C_EVENT;
}

static HANDLE open_console(const WCHAR *name)
{
	SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
	return CreateFileW(name, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &inherited, OPEN_EXISTING, 0, NULL);
}

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved)
{
	if (reason != DLL_PROCESS_ATTACH)
		return TRUE;
	SetStdHandle(STD_INPUT_HANDLE, open_console(L"CONIN$"));
	SetStdHandle(STD_OUTPUT_HANDLE, open_console(L"CONOUT$"));
	SetStdHandle(STD_ERROR_HANDLE, open_console(L"CONOUT$"));
	return SetConsoleCtrlHandler(outlive_interrupt, TRUE);
}
