package reports;

/** Loads classes whose names contain each other before it calls any of them. */
class Names {
    static void run() {
        Table table = new Table();
        Table.Row row = new Table.Row();
        TableFilter filter = new TableFilter();
        TempTable temp = new TempTable();
        Table[] tables = {table};
        row.add(1); // names-loaded
        filter.add(2);
        temp.add(3);
        tables[0].add(4);
    }
}

class Table {
    int add(int n) {
        return n;
    }

    static class Row {
        int add(int n) {
            return n;
        }
    }
}

class TableFilter {
    int add(int n) {
        return n;
    }
}

class TempTable {
    int add(int n) {
        return n;
    }
}
