"""Adds a folder to the user's PATH, or removes it: python -m user_path add|remove FOLDER.

NSIS cannot do this itself: it would cut a PATH of over 1,024 characters.
"""

import sys


def edited(path: str, action: str, folder: str) -> str:
    entries = path.split(";") if path else []
    others = [entry for entry in entries if entry.lower() != folder.lower()]
    return ";".join([*others, folder] if action == "add" else others)


if sys.platform == "win32" and __name__ == "__main__":
    import winreg

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        winreg.SetValueEx(key, "Path", 0, kind, edited(path, *sys.argv[1:]))
