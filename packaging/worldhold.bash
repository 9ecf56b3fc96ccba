# shellcheck shell=bash
# Completion for Bash, and for Zsh after `autoload bashcompinit && bashcompinit`.
_worldhold() {
  local typed=${COMP_WORDS[COMP_CWORD]} word
  COMPREPLY=()
  while read -r word; do
    # Options only once a dash is typed, so that folders complete otherwise.
    [[ $word == "$typed"* && ($word != -* || $typed == -*) ]] && COMPREPLY+=("$word")
  done < <("${COMP_WORDS[0]}" --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}")
  return 0
}
complete -o default -F _worldhold worldhold
