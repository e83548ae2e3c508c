"""The parser of SysY and C. Each class builds on the last, from tokens up to statements."""
