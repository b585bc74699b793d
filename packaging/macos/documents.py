"""The program's own kinds of file, as macOS wants them declared."""

from typing import Any

BUNDLE_ID = "sparsegui.Workbench"
KINDS = {"sgproj": "project", "sgdict": "dictionary", "sgmodel": "model", "sgindex": "index"}
IMAGES = ["public.image", "org.nema.dicom", "com.adobe.pdf"]


def document_types() -> dict[str, list[dict[str, Any]]]:
    """For Info.plist. The rank Alternate offers the program for images without claiming them."""
    own = [f"sparsegui.{kind}" for kind in KINDS.values()]
    return {
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": f"sparsegui.{kind}",
                "UTTypeDescription": f"sparsegui {kind}",
                "UTTypeConformsTo": ["public.data"],
                "UTTypeTagSpecification": {"public.filename-extension": [suffix]},
            }
            for suffix, kind in KINDS.items()
        ],
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": name,
                "CFBundleTypeRole": role,
                "LSHandlerRank": rank,
                "LSItemContentTypes": types,
            }
            for name, role, rank, types in [
                ("sparsegui file", "Editor", "Owner", own),
                ("Image", "Viewer", "Alternate", IMAGES),
            ]
        ],
    }
