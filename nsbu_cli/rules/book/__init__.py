"""The bundled 5e monsters, premade heroes and spells. Their files are loaded on demand."""
