#!/bin/sh
# Adds the Foldwise in this folder to the current user's applications menu, and has it open .foldwise files.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data="${XDG_DATA_HOME:-$HOME/.local/share}"
mkdir -p "$data/applications" "$data/mime/packages" "$data/icons/hicolor/256x256/apps"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/foldwise.desktop"
    printf 'Exec="%s/foldwise" %%f\nIcon=%s/foldwise.png\n' "$here" "$here"
} > "$data/applications/foldwise.desktop"
cp "$here/foldwise.xml" "$data/mime/packages"
cp "$here/foldwise.png" "$data/icons/hicolor/256x256/apps"
echo "Foldwise is now in the applications menu."
if update-mime-database "$data/mime" && update-desktop-database "$data/applications"; then
    echo "It opens .foldwise files."
else
    echo "To open .foldwise files by double-click, install shared-mime-info and desktop-file-utils, and run this again."
fi
