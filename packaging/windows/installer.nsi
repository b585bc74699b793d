; Installs for one user, without elevation. pack.sh passes the definitions that are not made here.
Target amd64-unicode
!ifdef QUICK
  SetCompressor zlib
!else
  SetCompressor /SOLID lzma
  SetCompressorDictSize 32
!endif

; One folder of our own, so that no name can clash with the user's files in a folder they chose.
!define APP "$INSTDIR\sparsegui-app"
!define UNINSTALLER "uninstall-sparsegui.exe"
!define APPS_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\sparsegui"
!define ICON "${APP}\sparsegui.ico"
!define WINDOW "${APP}\pythonw.exe"
!define WINDOW_ARGUMENTS "-I -B -m launch"
!define APP_USER_MODEL_ID "sparsegui.Workbench"
!define EXIT_FAILED 2
!define EXIT_RUNNING 3

!include MUI2.nsh
!include WinVer.nsh
!include associations.nsh
!include shortcut.nsh

Name "sparsegui ${VERSION}"
OutFile "${OUTPUT}"
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off
BrandingText " "
InstallDir "$LOCALAPPDATA\Programs\sparsegui"
InstallDirRegKey HKCU "${APPS_KEY}" InstallLocation

!define MUI_ICON "${SOURCE}/sparsegui.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION OpenWindow
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Stop MESSAGE
  MessageBox MB_OK|MB_ICONSTOP "${MESSAGE}" /SD IDOK
  SetErrorLevel ${EXIT_FAILED}
  Quit
!macroend

; Windows lets nobody write to a library that is in use.
!macro WaitUntilClosed FOLDER
  ${DoWhile} ${FileExists} "${FOLDER}\sparsegui-app\python311.dll"
    ClearErrors
    FileOpen $0 "${FOLDER}\sparsegui-app\python311.dll" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "sparsegui is running. \
        Save your work and close it, then choose Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel ${EXIT_RUNNING}
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro EditPath ACTION
  nsExec::ExecToLog '"${APP}\python.exe" -I -B -m user_path ${ACTION} "${APP}\bin"'
  Pop $0
  ${If} $0 != 0
    DetailPrint "PATH could not be changed. The window does not need it."
  ${EndIf}
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
    !insertmacro Stop "sparsegui needs Windows 10 or later."
  ${EndIf}
FunctionEnd

Function RequireWritableFolder
  CreateDirectory "$INSTDIR"
  ClearErrors
  GetTempFileName $0 "$INSTDIR"
  ${If} ${Errors}
    !insertmacro Stop "You may not write to $INSTDIR. Install into a folder of your own."
  ${EndIf}
  Delete $0
FunctionEnd

Function RemoveEarlierVersion
  ReadRegStr $1 HKCU "${APPS_KEY}" InstallLocation
  ${If} $1 != ""
  ${AndIf} ${FileExists} "$1\${UNINSTALLER}"
    !insertmacro WaitUntilClosed $1
    DetailPrint "Removing the earlier version"
    ClearErrors
    ExecWait '"$1\${UNINSTALLER}" /S _?=$1' $0
    ${If} ${Errors}
    ${OrIf} $0 <> 0
      !insertmacro Stop "The earlier version in $1 could not be removed."
    ${EndIf}
    Delete "$1\${UNINSTALLER}"
    RMDir $1
  ${EndIf}
FunctionEnd

Function ListInApps
  WriteUninstaller "$INSTDIR\${UNINSTALLER}"
  WriteRegStr HKCU "${APPS_KEY}" DisplayName "sparsegui"
  WriteRegStr HKCU "${APPS_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${APPS_KEY}" DisplayIcon "${ICON}"
  WriteRegStr HKCU "${APPS_KEY}" Publisher "sparsegui maintainers"
  WriteRegStr HKCU "${APPS_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${APPS_KEY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
  WriteRegStr HKCU "${APPS_KEY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
  WriteRegDWORD HKCU "${APPS_KEY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${APPS_KEY}" NoModify 1
  WriteRegDWORD HKCU "${APPS_KEY}" NoRepair 1
FunctionEnd

; Into the user's cache: its atoms would add 50 MB to the download. A first reading can do it too.
Function PrepareDigitModel
  DetailPrint "Preparing the digit model"
  nsExec::Exec '"${APP}\python.exe" ${WINDOW_ARGUMENTS} digits read \
    "${APP}\packages\sparsegui\resources\samples\digits"'
  Pop $0
FunctionEnd

Function OpenWindow
  Exec '"${WINDOW}" ${WINDOW_ARGUMENTS}'
FunctionEnd

Section
  Call RequireWritableFolder
  Call RemoveEarlierVersion
  SetOutPath "${APP}"
  Call ListInApps ; first, so that an install that fails midway can be removed
  File /r "${SOURCE}/*"
  SetOutPath "$DOCUMENTS" ; where the shortcut starts
  Call AddShortcut
  !insertmacro Associations Add
  !insertmacro EditPath add
  Call PrepareDigitModel
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed $INSTDIR
  !insertmacro EditPath remove
  !insertmacro Associations Remove
  Delete "${SHORTCUT}"
  SetOutPath "$TEMP"
  !include "${REMOVALS}"
  RMDir "${APP}"
  Delete "$INSTDIR\${UNINSTALLER}"
  RMDir "$INSTDIR"
  DeleteRegKey HKCU "${APPS_KEY}"
SectionEnd
