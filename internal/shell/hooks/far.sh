# Names a far shell, erases the line that asked, and sets _tb_name. It is for every Bourne shell, and runs
# with stderr hidden. The boot id and the root's device tell apart machines and containers of one name.
_tb_host=$(uname -n) || _tb_host=${HOSTNAME-${HOST-}}
_tb_user=$(id -un) || _tb_user=${_tb_user:-${USER-}}
_tb_boot='' _tb_root=''
read -r _tb_boot </proc/sys/kernel/random/boot_id
read -r _tu _tu _tb_root _tu </proc/self/mountinfo
_tb_name="$_tb_user@$_tb_host/${_tb_boot%%-*}-$_tb_root"
printf '@ERASE@\033[2m[@ID@ %s in %s]\033[m\n' "$_tb_name" "$PWD"
