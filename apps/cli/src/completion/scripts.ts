// Each script hands the line to `slipway __complete` and offers its answer as text, so it never goes out of date.

const BASH = `_slipway() {
  local line=\${COMP_LINE:0:COMP_POINT} kind value
  # Bash replaces only what follows the last = or : of a word.
  local word=\${line##* }
  word=\${word#--*=}
  local kept=\${word%"$2"}
  COMPREPLY=()
  {
    read -r kind
    case $kind in
      files) compopt -o default ;;
      directories) compopt -o dirnames ;;
      words)
        while IFS=$'\\t' read -r value _; do
          printf -v value %q "$value"
          COMPREPLY+=("\${value#"$kept"}")
        done
        ;;
    esac
  } < <(command slipway __complete -- "$line" 2>/dev/null)
}
complete -F _slipway slipway`;

const ZSH = `#compdef slipway
_slipway() {
  local -a answer candidates
  local line
  answer=("\${(@f)$(command slipway __complete -- "\${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)}")
  compset -P 1 '--[^=]#='
  case $answer[1] in
    files) _files ;;
    directories) _files -/ ;;
    words)
      for line in "\${(@)answer[2,-1]}"; do
        line=\${\${line//\\\\/\\\\\\\\}//:/\\\\:}
        candidates+=("\${\${line%$'\\t'}/$'\\t'/:}")
      done
      _describe slipway candidates
      ;;
  esac
}
if [[ $funcstack[1] == _slipway ]]; then _slipway "$@"; else compdef _slipway slipway; fi`;

const FISH = `function __slipway_complete
    set -l answer (command slipway __complete -- (commandline -cp | string collect) 2>/dev/null)
    set -l word (commandline -ct)
    set -l flag (string match -r -- '^--[^=]+=' "$word")
    set -l path (string replace -r -- '^--[^=]+=' '' "$word" | string unescape)
    switch "$answer[1]"
        case files
            string join \\n -- "$flag"(__fish_complete_path "$path")
        case directories
            string join \\n -- "$flag"(__fish_complete_path "$path" | string match -r '^[^\\t]*/(?=\\t|$)')
        case words
            string join \\n -- "$flag"$answer[2..]
    end
end
complete -c slipway -e
complete -c slipway -f -a '(__slipway_complete)'`;

const SCRIPTS = { bash: BASH, zsh: ZSH, fish: FISH };
export type Shell = keyof typeof SCRIPTS;

export function printScript(shell: Shell): void {
  process.stdout.write(`${SCRIPTS[shell]}\n`);
}
