struct item_N { int key; long weight; struct item_N *next; };
static struct item_N pool_N[32];
static int grid_N[8][8];

static struct item_N *insert_N(struct item_N *list, struct item_N *item) {
    struct item_N **place = &list;
    while (*place && (*place)->key < item->key)
        place = &(*place)->next;
    item->next = *place;
    *place = item;
    return list;
}

static unsigned hash_N(const char *text) {
    unsigned hash = 5381 + _N_;
    for (; *text; text++)
        hash = (hash << 5) + hash + (unsigned char)*text;
    return hash;
}

static int classify_N(int c) {
    switch (c) {
    case ' ':
    case '\t':
        return 0;
    case '+':
    case '-':
        return 1;
    default:
        break;
    }
    return c >= '0' && c <= '9' ? 2 : 3;
}

static void sort_N(int *values, int count) {
    int i, j;
    for (i = 1; i < count; i++) {
        int moving = values[i];
        for (j = i; j > 0 && values[j - 1] > moving; j--)
            values[j] = values[j - 1];
        values[j] = moving;
    }
}

static int search_N(const int *values, int count, int wanted) {
    int low = 0, high = count - 1;
    while (low <= high) {
        int middle = low + (high - low) / 2;
        if (values[middle] == wanted)
            return middle;
        if (values[middle] < wanted)
            low = middle + 1;
        else
            high = middle - 1;
    }
    return -1;
}

static int gcd_N(int a, int b) {
    return b == 0 ? a : gcd_N(b, a % b);
}

static double mean_N(const int *values, int count) {
    double sum = 0.0;
    int i;
    for (i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

static int paths_N(int size) {
    int row, column;
    for (row = 0; row < size; row++) {
        for (column = 0; column < size; column++) {
            if (row == 0 || column == 0)
                grid_N[row][column] = 1;
            else
                grid_N[row][column] = grid_N[row - 1][column] + grid_N[row][column - 1];
        }
    }
    return grid_N[size - 1][size - 1];
}

int work_N(int seed) {
    struct item_N *list = 0, *item;
    int values[32], i, total = 0;
    for (i = 0; i < 32; i++) {
        seed = (seed * 75 + 74 + _N_) % 65537;
        values[i] = pool_N[i].key = seed % 1000;
        pool_N[i].weight = classify_N(seed & 127);
        list = insert_N(list, &pool_N[i]);
    }
    sort_N(values, 32);
    for (item = list; item; item = item->next)
        total += search_N(values, 32, item->key) * (int)item->weight;
    total += gcd_N(seed, 360) + paths_N(2 + seed % 7);
    total += (int)mean_N(values, 32) + (int)(hash_N("unit") % 100);
    return total % 10007;
}

