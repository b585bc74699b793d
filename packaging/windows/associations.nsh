; The program owns its own kinds of file, and only appears under "Open with" for images.
!define CLASSES "Software\Classes"
!define SHCNE_ASSOCCHANGED 0x08000000

!macro AddClass KIND
  !define KEY "${CLASSES}\sparsegui.${KIND}"
  WriteRegStr HKCU "${KEY}" "" "sparsegui ${KIND}"
  WriteRegStr HKCU "${KEY}" AppUserModelID "${APP_USER_MODEL_ID}"
  WriteRegStr HKCU "${KEY}\DefaultIcon" "" "${ICON}"
  ; Without these two, "Open with" would call the program Python.
  WriteRegStr HKCU "${KEY}\Application" ApplicationName "sparsegui"
  WriteRegStr HKCU "${KEY}\Application" ApplicationIcon "${ICON}"
  WriteRegStr HKCU "${KEY}\shell\open\command" "" '"${WINDOW}" ${WINDOW_ARGUMENTS} "%1"'
  !undef KEY
!macroend

!macro RemoveClass KIND
  DeleteRegKey HKCU "${CLASSES}\sparsegui.${KIND}"
!macroend

!macro AddOwn SUFFIX KIND
  !insertmacro AddClass ${KIND}
  WriteRegStr HKCU "${CLASSES}\${SUFFIX}" "" "sparsegui.${KIND}"
!macroend

!macro RemoveOwn SUFFIX KIND
  !insertmacro RemoveClass ${KIND}
  DeleteRegKey HKCU "${CLASSES}\${SUFFIX}"
!macroend

!macro AddImage SUFFIX
  WriteRegStr HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" "sparsegui.image" ""
!macroend

!macro RemoveImage SUFFIX
  DeleteRegValue HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" "sparsegui.image"
  DeleteRegKey /ifempty HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids"
  DeleteRegKey /ifempty HKCU "${CLASSES}\${SUFFIX}"
!macroend

; ACTION is Add or Remove.
!macro Associations ACTION
  !insertmacro ${ACTION}Own .sgproj project
  !insertmacro ${ACTION}Own .sgdict dictionary
  !insertmacro ${ACTION}Own .sgmodel model
  !insertmacro ${ACTION}Own .sgindex index
  !insertmacro ${ACTION}Class image
  !insertmacro ${ACTION}Image .png
  !insertmacro ${ACTION}Image .jpg
  !insertmacro ${ACTION}Image .jpeg
  !insertmacro ${ACTION}Image .tif
  !insertmacro ${ACTION}Image .tiff
  !insertmacro ${ACTION}Image .bmp
  !insertmacro ${ACTION}Image .webp
  !insertmacro ${ACTION}Image .pgm
  !insertmacro ${ACTION}Image .ppm
  !insertmacro ${ACTION}Image .dcm
  !insertmacro ${ACTION}Image .stk
  !insertmacro ${ACTION}Image .lsm
  !insertmacro ${ACTION}Image .btf
  !insertmacro ${ACTION}Image .nef
  !insertmacro ${ACTION}Image .nrw
  !insertmacro ${ACTION}Image .cr2
  !insertmacro ${ACTION}Image .cr3
  !insertmacro ${ACTION}Image .crw
  !insertmacro ${ACTION}Image .arw
  !insertmacro ${ACTION}Image .sr2
  !insertmacro ${ACTION}Image .dng
  !insertmacro ${ACTION}Image .orf
  !insertmacro ${ACTION}Image .rw2
  !insertmacro ${ACTION}Image .rwl
  !insertmacro ${ACTION}Image .raf
  !insertmacro ${ACTION}Image .pef
  !insertmacro ${ACTION}Image .srw
  !insertmacro ${ACTION}Image .3fr
  !insertmacro ${ACTION}Image .iiq
  !insertmacro ${ACTION}Image .mrw
  !insertmacro ${ACTION}Image .heic
  !insertmacro ${ACTION}Image .heif
  !insertmacro ${ACTION}Image .hif
  !insertmacro ${ACTION}Image .czi
  !insertmacro ${ACTION}Image .lif
  !insertmacro ${ACTION}Image .nd2
  !insertmacro ${ACTION}Image .nii
  !insertmacro ${ACTION}Image .pdf
  System::Call "shell32::SHChangeNotify(i ${SHCNE_ASSOCCHANGED}, i 0, p 0, p 0)"
!macroend
