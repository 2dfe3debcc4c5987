//! Packages that ran before the snapshot and the SDKs' short cuts change no transcript, whatever a skill does.

use super::{speaking, test_both_ways};
use crate::support::{Folder, Run, repo};

const V2: &str = "const AWS = require('aws-sdk');\n\
    const put = (settings) => new AWS.DynamoDB.DocumentClient(settings).put(ITEM).promise();";
const V3: &str = "const { DynamoDBClient } = require('@aws-sdk/client-dynamodb');\n\
    const { DynamoDBDocumentClient, PutCommand } = require('@aws-sdk/lib-dynamodb');\n\
    const put = (settings, change = () => {}) => { const client = new DynamoDBClient(settings); \
      const command = new PutCommand(ITEM); change(client, command); return DynamoDBDocumentClient.from(client).send(command); };";

/// Each row is a case: an expression for the handler, its `env`, and what its turn expects.
#[cfg(unix)]
fn test(top_level: &str, rows: &[(&str, &str, &str)]) -> Run {
    let jobs: String = rows.iter().map(|(expression, ..)| format!("async () => {expression},\n")).collect();
    let handler = speaking("String(await jobs[process.env.JOB]())");
    let item = "const ITEM = { TableName: 'Things', Item: { id: 'a' } };";
    let mut cases = "given: { dynamodb: { Things: { partitionKey: id } } }\ncases:\n".to_owned();
    for (number, (_, env, keys)) in rows.iter().enumerate() {
        cases += &format!(
            "- {{ given: {{ env: {{ JOB: {number}, {env} }} }}, turns: [{{ request: LaunchRequest, {keys} }}] }}\n"
        );
    }
    let index = format!("{item}\n{top_level}\nconst jobs = [{jobs}];\nexports.handler = {handler};");
    let folder = Folder::new(&[("skill/index.js", &index), ("cases.yaml", &cases)]);
    std::os::unix::fs::symlink(repo("tests/node_modules"), folder.path("skill/node_modules")).unwrap();
    test_both_ways(&folder, "skill")
}

const STORED: &str = "hasItems: { Things: [{ id: a }] }";

#[cfg(unix)]
#[test]
fn version_3_takes_its_short_cut_only_for_a_plain_client() {
    let refusing = "() => () => { throw new Error('from middleware'); }";
    let (on_client, on_command) = (
        format!("put({{}}, (client) => client['middleware' + 'Stack'].add({refusing}))"),
        format!("put({{}}, (_, command) => command.middlewareStack.add({refusing}))"),
    );
    let rows = [
        ("JSON.stringify(await put({})) + crypto.randomUUID() + Math.random()", "", STORED),
        ("put({ region: 'eu-west-1' })", "", STORED),
        ("put({ credentials: { accessKeyId: undefined, secretAccessKey: undefined } })", "", "fails: credential"),
        ("put({ region: '' })", "", "fails: Region is missing"),
        (
            "put({}, (client) => (client.config.credentials = () => Promise.reject(new Error('mine'))))",
            "",
            "fails: mine",
        ),
        (&on_client, "", "fails: from middleware"),
        (&on_command, "", "fails: from middleware"),
        ("(require('https').request = () => { throw new Error('replaced'); }, put({}))", "", "fails: replaced"),
    ];
    test(V3, &rows).passes(rows.len());
    let elsewhere = [
        ("put({ endpoint: 'http://localhost:8000' })", "", STORED),
        ("put({})", "AWS_ENDPOINT_URL: 'http://localhost:8001'", STORED),
    ];
    test(V3, &elsewhere).fails(&["localhost:8000", "localhost:8001", "0 passed, 2 failed"]);
}

#[cfg(unix)]
#[test]
fn version_2_takes_its_short_cut_only_for_a_plain_client() {
    let rows = [
        ("JSON.stringify(await put({})) + crypto.randomUUID() + Math.random()", "", STORED),
        ("AWS.config.region", "AWS_REGION: eu-west-1", "says: eu-west-1"),
        ("put({ credentials: { getPromise() {}, get: (done) => done(new Error()) } })", "", "fails: CredentialsError"),
        ("Promise.allSettled([new AWS.DynamoDB().listTables().promise(), put({}), console.log('sent')])", "", STORED),
        ("Promise.allSettled([put({}), new AWS.DynamoDB().listTables().promise()])", "", STORED),
        ("(AWS.events.on('build', () => { throw new Error('heard'); }), put({}))", "", "fails: heard"),
        ("Object.keys(require.cache).some((path) => path.endsWith('aws-sdk/lib/core.js'))", "", "says: 'true'"),
    ];
    test(V2, &rows).passes(rows.len());
    test(V2, &[("put({ endpoint: 'http://localhost:8000' })", "", STORED)]).fails(&["localhost:8000"]);
}

#[cfg(unix)]
#[test]
fn a_vetted_package_is_absent_until_the_skill_loads_it() {
    let top_level = "const isLoaded = () => Object.keys(require.cache).some((path) => path.includes('ask-sdk-core'));\n\
                     const before = isLoaded(); let seen = 0;\n\
                     if (process.env.HOOK) { const M = require('module'), { _load } = M; M._load = (...all) => (seen++, _load(...all)); }\n\
                     if (!process.env.SKIP) require('ask-sdk-core');";
    let rows = [
        ("[before, isLoaded()]", "", "says: 'false,true'"),
        ("[before, isLoaded()]", "SKIP: yes", "says: 'false,false'"),
        ("seen > 20", "HOOK: yes", "says: 'true'"),
    ];
    test(top_level, &rows).passes(rows.len());
}

#[cfg(unix)]
#[test]
fn a_short_cut_takes_as_many_turns_as_the_long_way() {
    let ticks = "(async () => { for (const n of [1, 2, 3, 4, 5, 6]) console.log(n, await require('fs/promises').access('.')); })()";
    let racing = format!("Promise.all([put({{}}).then(() => console.log('stored')), {ticks}])");
    let forgetting = "(put({}), await require('fs/promises').stat('.'), 'saved')";
    let made_early = "const { DynamoDBDocumentClient, PutCommand } = require('@aws-sdk/lib-dynamodb');\n\
        const client = DynamoDBDocumentClient.from(new (require('@aws-sdk/client-dynamodb').DynamoDBClient)());\n\
        const put = () => client.send(new PutCommand(ITEM));";
    for sdk in [V2, made_early] {
        test(sdk, &[(&racing, "", STORED)]).passes(1);
        test(sdk, &[(forgetting, "", "says: saved")]).fails(&["DynamoDB PutItem was still pending"]);
    }
    let partiql =
        "(new AWS.DynamoDB().executeStatement({ Statement: `INSERT INTO Things VALUE {'id': 'a'}` }, () => {}), 1)";
    test(V2, &[(partiql, "", "says: '1'")]).fails(&["ExecuteStatement"]);
}

#[cfg(unix)]
#[test]
fn a_request_of_version_2_can_be_listened_to_and_aborted() {
    let sending = "new AWS.DynamoDB.DocumentClient().put(ITEM, () => {})";
    let listening = format!("new Promise((done) => {sending}.on('success', () => done('heard')))");
    let scanning = "(await new AWS.DynamoDB.DocumentClient().scan({ TableName: 'Things' }).promise()).Count";
    let aborting = format!("({sending}.abort(), {scanning})");
    let paging = "{ await put({}); const request = new AWS.DynamoDB.DocumentClient().scan({ TableName: 'Things', Limit: 1 }); \
        const first = request.promise(); request.on('success', () => {}); \
        return (await (await first).$response.nextPage().promise()).Count; }";
    let rows = [
        (paging, "", "says: '0'"),
        (&*listening, "", "says: heard"),
        (&aborting, "", "says: '0'"),
        ("(await put({})).$response.requestId", "", "says: SKILLSANDBOX0000"),
    ];
    test(V2, &rows).passes(rows.len());
}

#[cfg(unix)]
#[test]
fn version_2_has_only_the_services_and_the_variables_that_the_skill_gave_it() {
    let top_level = "if (process.env.COPY) process.env = { ...process.env, AWS_REGION: 'eu-west-1' };\n\
                     const AWS = require('aws-sdk/global'); if (!process.env.SMALL) require('aws-sdk');";
    let rows = [
        ("typeof AWS.S3", "", "says: function"),
        ("typeof AWS.S3", "SMALL: yes", "says: undefined"),
        ("[require('aws-sdk/clients/s3') === AWS.S3, typeof AWS.SQS]", "SMALL: yes", "says: 'true,undefined'"),
        ("AWS.config.region", "COPY: yes", "says: eu-west-1"),
    ];
    test(top_level, &rows).passes(rows.len());
}

#[cfg(unix)]
#[test]
fn a_refused_call_is_not_sent_again_with_what_its_parameters_have_become() {
    let reusing = "{ await put({}); ITEM.ConditionExpression = 'attribute_not_exists(id)'; \
        const second = put({}).then(() => 'saved', (error) => error.name); \
        ITEM.Item = { id: 'b' }; delete ITEM.ConditionExpression; return second; }";
    for sdk in [V2, V3] {
        test(sdk, &[(reusing, "", &format!("says: ConditionalCheckFailedException, {STORED}"))]).passes(1);
    }
}
