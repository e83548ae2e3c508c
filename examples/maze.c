/* Finds the cheapest way through a maze with Dijkstra's algorithm and a heap of any element type. */

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 7, COLUMNS = 21, MUD_COST = 5 };

#define AT(grid, cell) ((grid)[(cell).row][(cell).column])

typedef int Order(const void *, const void *);

typedef struct {
    unsigned char *items;
    size_t size, count, capacity;
    Order *order;
} Heap;

typedef struct {
    signed char row, column;
} Cell;

typedef struct {
    Cell cell;
    short cost;
} Visit;

static char maze[ROWS][COLUMNS + 1] = {
    "#####################",
    "#S  #     ~~~~    # #",
    "# # # ### #### ## # #",
    "# #   #      ~    # #",
    "# ##### #### ###### #",
    "#  ~~~~~~  #       E#",
    "#####################",
};

static void *item(const Heap *heap, size_t index) { return heap->items + index * heap->size; }

static bool swap_if_less(Heap *heap, size_t low, size_t high) {
    unsigned char *a = item(heap, low), *b = item(heap, high);
    if (heap->order(a, b) >= 0) return false;
    for (size_t left = heap->size; left--; a++, b++) {
        unsigned char byte = *a;
        *a = *b;
        *b = byte;
    }
    return true;
}

static void push(Heap *heap, const void *value) {
    if (heap->count == heap->capacity) {
        heap->capacity = 2 * heap->capacity + 1;
        heap->items = realloc(heap->items, heap->capacity * heap->size);
    }
    size_t at = heap->count++;
    memcpy(item(heap, at), value, heap->size);
    while (at > 0 && swap_if_less(heap, at, (at - 1) / 2)) at = (at - 1) / 2;
}

static bool pop(Heap *heap, void *value) {
    if (heap->count == 0) return false;
    memcpy(value, item(heap, 0), heap->size);
    memmove(item(heap, 0), item(heap, --heap->count), heap->size);
    for (size_t at = 0, child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && heap->order(item(heap, child + 1), item(heap, child)) < 0;
        if (!swap_if_less(heap, child, at)) break;
    }
    return true;
}

static int by_cost(const void *a, const void *b) {
    return ((const Visit *)a)->cost - ((const Visit *)b)->cost;
}

int main(void) {
    static const Cell STEPS[] = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
    short costs[ROWS][COLUMNS];
    Cell came_from[ROWS][COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++) costs[i / COLUMNS][i % COLUMNS] = SHRT_MAX;

    Heap waiting = {.size = sizeof(Visit), .order = by_cost};
    Visit visit = {{1, 1}, 0};
    AT(costs, visit.cell) = 0;
    do {
        if (AT(maze, visit.cell) == 'E') goto arrived;
        for (const Cell *step = STEPS; step != STEPS + 4; ++step) {
            Cell next = {visit.cell.row + step->row, visit.cell.column + step->column};
            short cost = visit.cost + (AT(maze, next) == '~' ? MUD_COST : 1);
            if (AT(maze, next) == '#' || cost >= AT(costs, next)) continue;
            AT(costs, next) = cost;
            AT(came_from, next) = visit.cell;
            push(&waiting, &(Visit){next, cost});
        }
    } while (pop(&waiting, &visit));
    fputs("there is no way out\n", stderr);
    return EXIT_FAILURE;

arrived:
    for (Cell at = AT(came_from, visit.cell); AT(maze, at) != 'S'; at = AT(came_from, at))
        AT(maze, at) = '.';
    for (int row = 0; row < ROWS; row++) puts(maze[row]);
    printf("cost %hd\n", visit.cost);
    free(waiting.items);
    return EXIT_SUCCESS;
}
