"""The canvas, the layers that it draws and the tools that turn clicks into changes."""
