/* Counts words with a chained hash table, and prints the most frequent. */

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 4
#define LONGEST_WORD 31
#define SHOWN 8

typedef struct entry {
    struct entry *next;
    unsigned count;
    char word[];
} Entry;

typedef struct {
    Entry **buckets;
    size_t capacity, size;
    uint32_t (*hash)(const char *);
} Table;

static const char TEXT[] =
    "A pass takes a program and gives a program. A small pass does one thing, "
    "and a checker runs the program before the pass and after the pass. "
    "If the two runs differ, the checker names the pass; if not, on to the next.";

static uint32_t fnv1a(const char *text) {
    uint32_t hash = 2166136261u;
    while (*text) hash = (hash ^ (unsigned char)*text++) * 16777619u;
    return hash;
}

static void grow(Table *table) {
    size_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
    Entry **buckets = calloc(capacity, sizeof *buckets);
    for (size_t i = 0; i < table->capacity; i++) {
        for (Entry *entry = table->buckets[i], *next; entry != NULL; entry = next) {
            Entry **home = &buckets[table->hash(entry->word) % capacity];
            next = entry->next;
            entry->next = *home;
            *home = entry;
        }
    }
    free(table->buckets);
    table->buckets = buckets;
    table->capacity = capacity;
}

static Entry *find_or_add(Table *table, const char *word) {
    if (table->size >= table->capacity) grow(table);
    Entry **link = &table->buckets[table->hash(word) % table->capacity];
    while (*link && strcmp((*link)->word, word) != 0) link = &(*link)->next;
    if (!*link) {
        *link = calloc(1, sizeof(Entry) + strlen(word) + 1);
        strcpy((*link)->word, word);
        table->size++;
    }
    return *link;
}

static void visit(const Table *table, void (*action)(Entry *, void *), void *context) {
    for (size_t i = 0; i < table->capacity; i++) {
        for (Entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            action(entry, context);
        }
    }
}

static int comes_before(const Entry *a, const Entry *b) {
    return a->count != b->count ? a->count > b->count : strcmp(a->word, b->word) < 0;
}

static void rank(Entry *entry, void *context) {
    Entry **best = context;
    for (int i = 0; i < SHOWN && entry; i++) {
        if (!best[i] || comes_before(entry, best[i])) {
            Entry *displaced = best[i];
            best[i] = entry;
            entry = displaced;
        }
    }
}

static void release(Entry *entry, void *context) {
    (void)context;
    free(entry);
}

int main(void) {
    Table table = {.hash = fnv1a};
    char word[LONGEST_WORD + 1];
    size_t length = 0;
    for (const char *at = TEXT; at < TEXT + sizeof TEXT; at++) {
        if (isalpha((unsigned char)*at) && length < LONGEST_WORD) {
            word[length++] = (char)tolower((unsigned char)*at);
        } else if (length > 0) {
            word[length] = '\0';
            find_or_add(&table, word)->count++;
            length = 0;
        }
    }
    Entry *best[SHOWN] = {NULL};
    visit(&table, rank, best);
    printf("%zu words in %zu buckets\n", table.size, table.capacity);
    for (int i = 0; i < SHOWN; i++) printf("%-8s %2u\n", best[i]->word, best[i]->count);
    visit(&table, release, NULL);
    free(table.buckets);
    return EXIT_SUCCESS;
}
