//! Seeded DynamoDB requests over few keys and attributes, so that they often meet. About one in five is invalid.

use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};
use serde_json::{Map, Value, json};

pub struct Generator {
    random: ChaCha8Rng,
    table: String,
    /// The placeholders of the request being built.
    names: Map<String, Value>,
    values: Map<String, Value>,
}

const STRINGS: &[&str] = &["a", "ab", "abc", "b", "B", "é", "日本", "a b"];
const NUMBERS: &[&str] = &["0", "1", "2", "10", "-1", "-20", "1.50", "0.001", "1e2", "007", "12345678901234567890.5"];
const BINARIES: &[&str] = &["AA==", "AAE=", "/w==", "YWJj"];
/// Each attribute with the type that it usually has.
const ATTRIBUTES: &[(&str, &str)] = &[
    ("grp", "S"),
    ("score", "N"),
    ("label", "S"),
    ("num", "N"),
    ("txt", "S"),
    ("bin", "B"),
    ("flag", "BOOL"),
    ("tags", "SS"),
    ("nums", "NS"),
    ("lst", "L"),
    ("doc", "M"),
];
const NESTED: &[(&str, &str)] =
    &[("doc.num", "N"), ("doc.txt", "S"), ("lst[0]", "N"), ("lst[2]", "S"), ("doc.x.y", "N")];
const TYPES: &[&str] = &["S", "N", "B", "BOOL", "NULL", "SS", "NS", "BS", "L", "M"];

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self {
            random: ChaCha8Rng::seed_from_u64(seed),
            table: format!("Table{seed}"),
            names: Map::new(),
            values: Map::new(),
        }
    }

    /// Creates a table, works on it, and reads it whole.
    pub fn script(mut self, length: usize) -> Vec<(&'static str, Value)> {
        let mut script = vec![("CreateTable", self.create_table())];
        script.extend((0..length).map(|at| self.request(at < 10)));
        script.push(("Scan", json!({"TableName": self.table})));
        script
    }

    fn create_table(&self) -> Value {
        let keys = |hash, range| json!([{"AttributeName": hash, "KeyType": "HASH"}, {"AttributeName": range, "KeyType": "RANGE"}]);
        let types = [("pk", "S"), ("sk", "N"), ("grp", "S"), ("score", "N"), ("label", "S")];
        json!({
            "TableName": self.table,
            "BillingMode": "PAY_PER_REQUEST",
            "AttributeDefinitions": types.map(|(name, kind)| json!({"AttributeName": name, "AttributeType": kind})),
            "KeySchema": keys("pk", "sk"),
            "GlobalSecondaryIndexes": [{
                "IndexName": "ByGroup",
                "KeySchema": keys("grp", "score"),
                "Projection": {"ProjectionType": "INCLUDE", "NonKeyAttributes": ["num", "tags"]},
            }],
            "LocalSecondaryIndexes": [
                {"IndexName": "ByLabel", "KeySchema": keys("pk", "label"), "Projection": {"ProjectionType": "ALL"}},
            ],
        })
    }

    fn request(&mut self, fills_table: bool) -> (&'static str, Value) {
        let (operation, mut body) = match if fills_table { 0 } else { self.below(16) } {
            0..=1 => ("PutItem", json!({"Item": self.item(), "ReturnValues": self.pick(&["NONE", "ALL_OLD"])})),
            2..=6 => {
                let returned = self.pick(&["NONE", "ALL_OLD", "ALL_NEW", "ALL_NEW", "UPDATED_OLD", "UPDATED_NEW"]);
                ("UpdateItem", json!({"Key": self.key(), "UpdateExpression": self.update(), "ReturnValues": returned}))
            }
            7 => ("DeleteItem", json!({"Key": self.key(), "ReturnValues": "ALL_OLD"})),
            8 => ("GetItem", json!({"Key": self.key(), "ConsistentRead": self.one_in(2)})),
            9..=11 => ("Query", self.query()),
            12..=13 => ("Scan", self.scan()),
            14 => return ("BatchWriteItem", self.batch_write()),
            _ => return ("BatchGetItem", self.batch_get()),
        };
        body["TableName"] = self.table.clone().into();
        match operation {
            "Query" | "Scan" if self.one_in(2) => body["FilterExpression"] = self.condition(2).into(),
            "PutItem" | "UpdateItem" | "DeleteItem" if !fills_table && self.one_in(3) => {
                body["ConditionExpression"] = self.condition(2).into();
            }
            _ => {}
        }
        if matches!(operation, "GetItem" | "Query" | "Scan") && body["IndexName"] != "ByGroup" && self.one_in(3) {
            body["ProjectionExpression"] = [self.path().0, self.path().0].join(", ").into();
        }
        for (field, map) in
            [("ExpressionAttributeNames", &mut self.names), ("ExpressionAttributeValues", &mut self.values)]
        {
            if !map.is_empty() {
                body[field] = std::mem::take(map).into();
            }
        }
        if self.one_in(8) {
            self.spoil(&mut body);
        }
        (operation, body)
    }

    fn spoil(&mut self, body: &mut Value) {
        let keyed = if body.get("Item").is_some() { "Item" } else { "Key" };
        let fields = ["UpdateExpression", "ConditionExpression", "FilterExpression", "KeyConditionExpression"];
        let expression = fields.into_iter().find(|field| body.get(field).is_some());
        match (self.below(10), expression) {
            (0, _) => body["TableName"] = self.pick(&["Missing", "no spaces", ""]).into(),
            (1, _) => body["ExpressionAttributeNames"]["#unused"] = "x".into(),
            (2, Some(_)) => body["ExpressionAttributeValues"][":unused"] = json!({"S": "x"}),
            (3..=5, Some(field)) => {
                let tail = self.pick(&[" AND", " )", " AND status = :v0", " AND #nobody = :v0", " AND num = :nothing"]);
                body[field] = format!("{}{tail}", body[field].as_str().unwrap()).into();
            }
            _ if body.get(keyed).is_none() => body["Limit"] = 0.into(),
            (6, _) => body[keyed]["sk"] = json!({"S": "1"}),
            (7, _) => body[keyed]["pk"] = json!({"S": ""}),
            (8, _) => _ = body[keyed].as_object_mut().unwrap().remove("sk"),
            _ => body[keyed]["extra"] = self.invalid_value(),
        }
    }

    fn invalid_value(&mut self) -> Value {
        self.pick(&[
            json!({}),
            json!({"SS": []}),
            json!({"SS": ["a", "a"]}),
            json!({"N": "x"}),
            json!({"N": "1e200"}),
            json!({"N": "1".repeat(39)}),
            json!({"S": "a", "N": "1"}),
            json!({"NULL": false}),
        ])
    }

    fn batch_write(&mut self) -> Value {
        let write = |this: &mut Self| match this.one_in(3) {
            true => json!({"DeleteRequest": {"Key": this.key()}}),
            false => json!({"PutRequest": {"Item": this.item()}}),
        };
        let writes: Vec<_> = (0..self.below(5)).map(|_| write(self)).collect();
        json!({"RequestItems": {&self.table: writes}})
    }

    fn batch_get(&mut self) -> Value {
        let keys: Vec<_> = (0..self.below(5)).map(|_| self.key()).collect();
        json!({"RequestItems": {&self.table: {"Keys": keys}}})
    }

    fn scan(&mut self) -> Value {
        let mut body = json!({"Limit": self.pick(&[1, 2, 5, 100])});
        if self.one_in(3) {
            body["IndexName"] = self.pick(&["ByGroup", "ByLabel", "ByGroup", "ByLabel", "Missing"]).into();
        }
        body
    }

    fn query(&mut self) -> Value {
        let mut body = json!({"Limit": self.pick(&[1, 2, 3, 100]), "ScanIndexForward": self.one_in(2)});
        let choices = [("", "pk", "sk", "N"), ("ByGroup", "grp", "score", "N"), ("ByLabel", "pk", "label", "S")];
        let (index, partition, sort, kind) = self.pick(&choices);
        if !index.is_empty() {
            body["IndexName"] = index.into();
        }
        let value = self.partition();
        let head = format!("{partition} = {}", self.placeholder(value));
        body["KeyConditionExpression"] = match self.below(6) {
            0..=1 => head,
            2 => format!("{head} AND {sort} BETWEEN {} AND {}", self.operand(kind), self.operand(kind)),
            3 => format!("begins_with({sort}, {}) AND {head}", self.operand(kind)),
            _ => format!("{head} AND {sort} {} {}", self.pick(&["=", "<", "<=", ">", ">=", "<>"]), self.operand(kind)),
        }
        .into();
        body
    }

    fn condition(&mut self, depth: usize) -> String {
        if depth > 0 && self.one_in(3) {
            let (left, right) = (self.condition(depth - 1), self.condition(depth - 1));
            return match self.below(4) {
                0 => format!("{left} AND {right}"),
                1 => format!("{left} or {right}"),
                2 => format!("NOT ({left} OR {right})"),
                _ => format!("({left} OR {right}) AND attribute_exists(num)"),
            };
        }
        let (path, kind) = self.path();
        let scalar = if matches!(kind, "N" | "NS" | "L") { "N" } else { "S" };
        match self.below(10) {
            0 => format!("attribute_exists({path})"),
            1 => format!("attribute_not_exists({path})"),
            2 => {
                // dynalite does not take `false` for a BOOL.
                let kind = json!({"S": self.usually(kind).replace("BOOL", "NULL")});
                format!("attribute_type({path}, {})", self.placeholder(kind))
            }
            3 => format!("begins_with({path}, {})", self.operand("S")),
            4 => format!("contains({path}, {})", self.operand(scalar)),
            5 => format!("size({path}) {} {}", self.pick(&["=", "<", ">="]), self.operand("N")),
            6 => format!("{path} BETWEEN {} AND {}", self.operand(scalar), self.operand(scalar)),
            7 => format!("{path} IN ({}, {})", self.operand(scalar), self.operand(scalar)),
            8 => format!("{path} {} {}", self.pick(&["=", "<>"]), self.operand(kind)),
            _ => format!("{path} {} {}", self.pick(&["<", "<=", ">", ">="]), self.operand(scalar)),
        }
    }

    fn update(&mut self) -> String {
        let mut clauses = Vec::new();
        if !self.one_in(4) {
            let assignments: Vec<_> = (0..=self.below(2)).map(|_| self.assignment()).collect();
            clauses.push(format!("SET {}", assignments.join(", ")));
        }
        if self.one_in(4) {
            let (name, kind) = self.pick(&[("num", "N"), ("score", "N"), ("tags", "SS"), ("nums", "NS"), ("txt", "N")]);
            clauses.push(format!("ADD {name} {}", self.operand(kind)));
        }
        if self.one_in(6) {
            let (name, kind) = self.pick(&[("tags", "SS"), ("nums", "NS"), ("tags", "NS")]);
            clauses.push(format!("DELETE {name} {}", self.operand(kind)));
        }
        if clauses.is_empty() || self.one_in(5) {
            clauses.push(format!("remove {}", self.path().0));
        }
        clauses.join(" ")
    }

    fn assignment(&mut self) -> String {
        let (path, kind) = self.path();
        let value = match (kind, self.below(4)) {
            ("N", 0) => format!("{path} {} {}", self.pick(&["+", "-"]), self.operand("N")),
            ("N", 1) => format!("if_not_exists({path}, {}) + {}", self.operand("N"), self.operand("N")),
            ("L", 0..=1) => format!("list_append({path}, {})", self.operand("L")),
            (_, 2) => format!("if_not_exists({path}, {})", self.operand(kind)),
            _ => {
                let kind = self.usually(kind);
                self.operand(kind)
            }
        };
        format!("{path} = {value}")
    }

    fn path(&mut self) -> (String, &'static str) {
        if self.one_in(5) {
            let (path, kind) = self.pick(NESTED);
            return (path.into(), kind);
        }
        let (name, kind) = self.pick(ATTRIBUTES);
        if self.one_in(3) {
            self.names.insert(format!("#{name}"), name.into());
            return (format!("#{name}"), kind);
        }
        (name.into(), kind)
    }

    fn operand(&mut self, kind: &str) -> String {
        let value = self.value(kind);
        self.placeholder(value)
    }

    fn placeholder(&mut self, value: Value) -> String {
        let name = format!(":v{}", self.values.len());
        self.values.insert(name.clone(), value);
        name
    }

    fn partition(&mut self) -> Value {
        json!({"S": self.pick(&STRINGS[..2])})
    }

    fn key(&mut self) -> Value {
        json!({"pk": self.partition(), "sk": {"N": self.pick(&NUMBERS[..7])}})
    }

    fn item(&mut self) -> Value {
        let mut item = self.key();
        for (name, kind) in ATTRIBUTES {
            if !self.one_in(5) {
                let kind = self.usually(kind);
                item[name] = if *name == "grp" && kind == "S" { self.partition() } else { self.value(kind) };
            }
        }
        item
    }

    fn value(&mut self, kind: &str) -> Value {
        let mut set = |members: &[&'static str]| {
            let first = self.below(members.len());
            json!(members.iter().cycle().skip(first).take(1 + self.below(3)).collect::<Vec<_>>())
        };
        let content = match kind {
            "SS" => set(STRINGS),
            "NS" => set(NUMBERS),
            "BS" => set(BINARIES),
            "S" => self.pick(STRINGS).into(),
            "N" => self.pick(NUMBERS).into(),
            "B" => self.pick(BINARIES).into(),
            "BOOL" => self.one_in(2).into(),
            "L" => ["N", "BOOL", "S"][..self.below(4)].iter().map(|kind| self.value(kind)).collect(),
            "M" => json!({"num": self.value("N"), "txt": self.value("S")}),
            _ => true.into(),
        };
        json!({kind: content})
    }

    fn usually(&mut self, kind: &'static str) -> &'static str {
        if self.one_in(25) { self.pick(TYPES) } else { kind }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }
}
