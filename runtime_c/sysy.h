/* SysY's library. With `-include sysy.h`, a C compiler can build most SysY programs. */

#ifndef SYSY_H
#define SYSY_H

int getint(void);
int getch(void);
float getfloat(void);
int getarray(int a[]);
int getfarray(float a[]);

void putint(int number);
void putch(int byte);
void putfloat(float number);
void putarray(int count, int a[]);
void putfarray(int count, float a[]);
void putf(char format[], ...);

void _sysy_starttime(int line);
void _sysy_stoptime(int line);
#define starttime() _sysy_starttime(__LINE__)
#define stoptime() _sysy_stoptime(__LINE__)

#endif
