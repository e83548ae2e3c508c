"""The parser of SysY and C. Each class builds on the last, in these files:

cursor, resolver, expressions, specifiers, declarators, tags, declarations, statements, sysy
"""
