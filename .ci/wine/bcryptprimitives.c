/* Go's runtime takes its random numbers from this library, which Wine 8.0 lacks.
   Since every Go program loads it, it also mends two of Wine's system calls. */
#include <windows.h>
#include <winternl.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size)
{
	return RtlGenRandom(data, (ULONG)size);
}

typedef NTSTATUS WINAPI system_call();
static system_call *wine_set_information, *wine_create_pipe;

/* Wine answers the newer way to delete with "not implemented". An older Windows says
   "invalid class", and only then does os.RemoveAll fall back on the older way. */
static NTSTATUS WINAPI set_information(HANDLE file, void *result, void *data, ULONG size, int class)
{
	const int disposition_ex = 64;
	const NTSTATUS invalid_class = 0xC0000003;
	return class == disposition_ex ? invalid_class : wine_set_information(file, result, data, size, class);
}

/* go-winio keeps a pipe's name with an instance that it cannot read. Windows gives no client
   that one. Wine gives it to the first, so it is used up here. */
static NTSTATUS WINAPI create_pipe(HANDLE *pipe, ULONG access, OBJECT_ATTRIBUTES *name, IO_STATUS_BLOCK *result,
	ULONG sharing, ULONG disposition, ULONG options, ULONG type, ULONG read_mode, ULONG completion,
	ULONG instances, ULONG in_size, ULONG out_size, void *timeout)
{
	HANDLE client;
	NTSTATUS status = wine_create_pipe(pipe, access, name, result, sharing, disposition, options, type,
		read_mode, completion, instances, in_size, out_size, timeout);

	if (status == 0 && access == SYNCHRONIZE && NtOpenFile(&client, GENERIC_READ, name, result, sharing, 0) == 0)
		CloseHandle(client);
	return status;
}

/* divert sends a system call to ours, and returns a copy of its stub, which works at any address. */
static system_call *divert(const char *name, void *ours)
{
	const SIZE_T stub_size = 32;
	BYTE jump[] = {0x48, 0xb8, [10] = 0xff, 0xe0}; /* mov rax, ADDRESS; jmp rax */
	void *stub = GetProcAddress(GetModuleHandleW(L"ntdll"), name);
	void *copy = memcpy(VirtualAlloc(NULL, stub_size, MEM_COMMIT, PAGE_EXECUTE_READWRITE), stub, stub_size);
	DWORD protection;

	memcpy(jump + 2, &ours, sizeof ours);
	VirtualProtect(stub, sizeof jump, PAGE_EXECUTE_READWRITE, &protection);
	memcpy(stub, jump, sizeof jump);
	return copy;
}

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved)
{
	if (reason == DLL_PROCESS_ATTACH) {
		wine_set_information = divert("NtSetInformationFile", set_information);
		wine_create_pipe = divert("NtCreateNamedPipeFile", create_pipe);
	}
	return TRUE;
}
