"""The extension as a whole: privileges, settings, versions, and agreement with the manual."""
