/* Stands in front of Wine 8.0's conhost, to mend two faults.
   - It takes a Ctrl-C in a ConPTY's input for the end of the input, and exits. It does raise the
     interrupt for Alt-Ctrl-C, so each Ctrl-C gets an Escape before it.
   - It counts an escape sequence as text, and breaks a full row with CR LF, even in the middle of one.
     So it is told that rows are very long, which leaves the wrapping to the terminal. */
#include <windows.h>

static DWORD WINAPI relay(void *conhost)
{
	char in[4096], out[2 * sizeof in];
	DWORD got, put;

	while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), in, sizeof in, &got, NULL)) {
		put = 0;
		for (DWORD i = 0; i < got; i++) {
			if (in[i] == 3)
				out[put++] = 0x1b;
			out[put++] = in[i];
		}
		WriteFile(conhost, out, put, &put, NULL);
	}
	return CloseHandle(conhost);
}

int main(void)
{
	STARTUPINFOW startup;
	PROCESS_INFORMATION conhost;
	HANDLE input;
	WCHAR command[1024];

	GetStartupInfoW(&startup);
	wcscpy(command, GetCommandLineW());
	if (wcsstr(command, L"--signal")) { /* a ConPTY's */
		wcscat(command, L" --width 1000");
		CreatePipe(&startup.hStdInput, &input, NULL, 0);
		SetHandleInformation(startup.hStdInput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
		CreateThread(NULL, 0, relay, input, 0, NULL);
	}
	if (!CreateProcessW(L"C:\\shim\\wine-conhost.exe", command, NULL, NULL, TRUE, DETACHED_PROCESS, NULL, NULL, &startup, &conhost))
		return 1;
	return (int)WaitForSingleObject(conhost.hProcess, INFINITE);
}
