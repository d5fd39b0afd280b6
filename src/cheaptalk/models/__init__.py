"""Request in, reply out, behind one method. Each back end imports its library only when used."""
