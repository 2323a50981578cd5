"""Arrays, frames, curves and the other small things that every stage needs."""
