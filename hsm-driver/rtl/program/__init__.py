"""The ML-KEM engine's program, and its assembler."""
