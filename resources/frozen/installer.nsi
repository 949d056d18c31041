; The Windows installer, for one user. windows_files.py gives it its settings.
; Settings and unsaved work are in $LOCALAPPDATA\Foldwise, which nothing here touches.
; Paths take backslashes, since NSIS on Windows splits a path at no other mark.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor zlib
AllowSkipFiles off

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Foldwise"
!define EXTENSION "Software\Classes\.foldwise"
!define PROJECT "Software\Classes\Foldwise.Project"

Name Foldwise
OutFile "${SETUP}"
InstallDir "$LOCALAPPDATA\Programs\Foldwise"
InstallDirRegKey HKCU "${LISTING}" InstallLocation
BrandingText "Foldwise ${VERSION}"
VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName Foldwise
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey FileDescription "Foldwise Setup"
VIAddVersionKey LegalCopyright ""

!ifdef SIGN_WITH
    !uninstfinalize '"${SIGN_WITH}" -B -m resources.frozen.signing "%1"' = 0
!endif

!define MUI_ICON "${ARTWORK}\foldwise.ico"
!define MUI_UNICON "${ARTWORK}\foldwise.ico"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${ARTWORK}\panel.bmp"
!define MUI_WELCOMEPAGE_TITLE "Install Foldwise ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "Foldwise tells you how far a prediction can be trusted.$\n$\n\
    It is installed for you alone, and needs no administrator.$\n$\n\
    If you have Foldwise already, this replaces it. Your projects, settings and unsaved work are kept."
!define MUI_FINISHPAGE_TITLE "Foldwise is ready"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu. A saved project opens with a double-click."
!define MUI_FINISHPAGE_RUN "$INSTDIR\Foldwise.exe"
!define MUI_FINISHPAGE_RUN_TEXT "Start Foldwise now"
!define MUI_FINISHPAGE_NOREBOOTSUPPORT
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Foldwise will be removed. Your projects, settings and unsaved work are kept."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing. Setup never ends it, since it may hold work.
!macro WaitUntilClosed program
    ${DoWhile} ${FileExists} "$INSTDIR\${program}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL|MB_ICONINFORMATION "Foldwise is open. Close it, then press Retry." \
            /SD IDCANCEL IDRETRY +2
        Abort "Foldwise is still open, so nothing was changed."
    ${Loop}
!macroend

; Only what Setup put there, in case the folder holds anything of the user's.
!macro RemoveApplication
    !insertmacro WaitUntilClosed Foldwise.exe
    !insertmacro WaitUntilClosed foldwise-cli.exe
    ${If} ${FileExists} "$INSTDIR\THIRD-PARTY-LICENCES.txt"
        RMDir /r "$INSTDIR\_internal"
    ${EndIf}
    Delete "$INSTDIR\Foldwise.exe"
    Delete "$INSTDIR\foldwise-cli.exe"
    Delete "$INSTDIR\THIRD-PARTY-LICENCES.txt"
!macroend

Function .onInit
    ${IfNot} ${AtLeastWin10}
    ${OrIfNot} ${RunningX64}
        MessageBox MB_ICONSTOP "Foldwise needs 64-bit Windows 10 or later." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Section
    !insertmacro RemoveApplication  ; An older version's libraries must not be loaded beside the new.
    SetOutPath "$INSTDIR"
    File "${APPLICATION}\THIRD-PARTY-LICENCES.txt"
    File /r "${APPLICATION}\_internal"
    File "${APPLICATION}\*.exe"
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    CreateShortcut /NoWorkingDir "$SMPROGRAMS\Foldwise.lnk" "$INSTDIR\Foldwise.exe"

    WriteRegStr HKCU "${EXTENSION}" "" Foldwise.Project
    WriteRegStr HKCU "${PROJECT}" "" "Foldwise project"
    WriteRegStr HKCU "${PROJECT}\DefaultIcon" "" "$INSTDIR\Foldwise.exe,0"
    WriteRegStr HKCU "${PROJECT}\shell\open\command" "" '"$INSTDIR\Foldwise.exe" "%1"'
    ${RefreshShellIcons}

    WriteRegStr HKCU "${LISTING}" DisplayName Foldwise
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "$INSTDIR\Foldwise.exe"
    WriteRegStr HKCU "${LISTING}" Publisher Foldwise
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${LISTING}" EstimatedSize $0
SectionEnd

Section Uninstall
    !insertmacro RemoveApplication
    Delete "$SMPROGRAMS\Foldwise.lnk"
    Delete "$INSTDIR\Uninstall.exe"
    RMDir "$INSTDIR"
    ReadRegStr $0 HKCU "${EXTENSION}" ""
    ${If} $0 == Foldwise.Project
        DeleteRegKey HKCU "${EXTENSION}"
    ${EndIf}
    DeleteRegKey HKCU "${PROJECT}"
    ${RefreshShellIcons}
    DeleteRegKey HKCU "${LISTING}"
SectionEnd
