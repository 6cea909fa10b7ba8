"""The live gcm panel."""
