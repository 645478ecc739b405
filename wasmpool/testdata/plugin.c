// The guest of the package's example.

__attribute__((import_module("app"), import_name("lookup"))) long long lookup(const char *key, unsigned length);

__attribute__((export_name("score"))) long long score(int factor) { return factor * lookup("north", 5); }
