; The Start-menu entry. It carries the window's AppUserModelID: without that, pinning the window
; to the task bar would pin bare Python.
!include Win\COM.nsh
!include Win\Propkey.nsh

!define SHORTCUT "$SMPROGRAMS\sparsegui.lnk"
!define READ_AND_WRITE 2

Function AddShortcut
  CreateShortcut "${SHORTCUT}" "${WINDOW}" "${WINDOW_ARGUMENTS}" "${ICON}" 0 SW_SHOWNORMAL "" \
    "Fuse, denoise, classify and measure images"
  !insertmacro ComHlpr_CreateInProcInstance ${CLSID_ShellLink} ${IID_IPersistFile} r0 ""
  ${If} $0 P<> 0
    ${IPersistFile::Load} $0 '("${SHORTCUT}", ${READ_AND_WRITE})'
    ${IUnknown::QueryInterface} $0 '("${IID_IPropertyStore}", .r1)'
    ${If} $1 P<> 0
      System::Call '*${SYSSTRUCT_PROPERTYKEY}(${PKEY_AppUserModel_ID}) p .r2'
      System::Call '*(&w128 "${APP_USER_MODEL_ID}") p .r3'
      System::Call '*${SYSSTRUCT_PROPVARIANT}(${VT_LPWSTR}, , p r3) p .r4'
      ${IPropertyStore::SetValue} $1 '($2, $4)'
      ${IPropertyStore::Commit} $1 ""
      ${IUnknown::Release} $1 ""
      ${IPersistFile::Save} $0 '("${SHORTCUT}", 1)'
      System::Free $2
      System::Free $3
      System::Free $4
    ${EndIf}
    ${IUnknown::Release} $0 ""
  ${EndIf}
FunctionEnd
