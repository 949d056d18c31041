#!/bin/sh
# Adds the Foldwise in this folder to the current user's applications menu.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/foldwise.desktop"
    printf 'Exec="%s/foldwise" %%f\nIcon=%s/foldwise.png\n' "$here" "$here"
} > "$menu/foldwise.desktop"
echo "Foldwise is now in the applications menu."
