# Prints, above the prompt, the notice of a command that waits for approval. Each is shown once.
function __tb_notice --argument-names text
    test -s $__tb_dir/notice; or return
    builtin read -lz notice <$__tb_dir/notice
    builtin printf '' >$__tb_dir/notice
    builtin printf '\n%s' $notice >/dev/tty
    # To repaint, fish goes up to where the prompt's first row would be, and erases from there.
    for row in (fish_prompt 2>/dev/null)[2..]
        builtin printf '\n' >/dev/tty
    end
    commandline -f repaint
    # fish 3 shows a line that is taller than the screen as a blank one, so a short line stands for the copy in the notice.
    set -l last (string split \n -- $text)[-1]
    string match -q '# termbridge: *' -- $last; or return
    set -g __tb_asked $text
    set -g __tb_stand_in " eval \$__tb_asked $last"
    commandline --replace -- $__tb_stand_in
end
