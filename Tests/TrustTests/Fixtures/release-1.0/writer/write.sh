#!/usr/bin/env bash
# How the fixture was written, with the debug build of commit 4349610: write.sh PRODUCTS NEW-FOLDER
# It is here to be read. Never replace the fixture with what it writes.
set -euo pipefail
fixture=$(cd "$(dirname "$0")/.." && pwd)
products=$(cd "$1" && pwd)
PATH=$products:$PATH
mkdir "$2"
cd "$2"

bash "$fixture/compile.sh" "$products" writer "$fixture/writer/Writer.swift" "$fixture"/../../Release1/Program/*.swift
bash "$fixture/compile.sh" "$products" conditional "$fixture/ConditionalMarkers.swift"

load() { larder load store --shape lines --collection "$@"; }

# Documents that the program finds at its first open, which migrates them and fills in defaults.
load Person <<< '{"id":1,"name":"Ada"} {"id":2,"name":"Gone"}'
load Sensor --id meta.serial <<< '{"meta":{"serial":7},"unit":"K"}'
load Post << 'END'
{"_id":{"$oid":"507f1f77bcf86cd799439011"},"posted":{"$date":"2020-01-02T03:04:05Z"}}
END
load Ticket << 'END'
{"id":2,"summary":"Bare","legacy":{"kept":[1.50,"\u00e9"]}}
{"id":3,"summary":"Odd","kind":"question","priority":null,"note":null,"channel":null,
 "reference":"0a1b2c3d-0000-4000-8000-000000000003","opened":1500000000,"seen":1500000000500,"closed":86400,
 "contact":{"e-mail":"c@example.com"}}
END

echo '[{"code":"NO","name":"Norway"},{"code":"XX","name":"Nowhere"}]' > countries.json
./writer store countries.json > receipts.json
./conditional store write

# No program has opened the store since, so this ticket still lacks its generated default.
load Ticket <<< '{"id":4,"summary":"Late"}'

# Collections and rules that only the tool knows.
load stock --id shop,item << 'END'
{"shop":"north","item":1,"count":5,"maker":1,"Unit Price":2.50}
{"shop":"north","item":2,"count":0,"maker":2,"Unit Price":10}
{"shop":"south","item":1,"count":7,"maker":3,"Unit Price":1e1}
END
load makers << 'END'
{"_id":{"$numberLong":"1"},"name":"Acme","sites":[{"city":"Oslo"},{"city":"Rome"}]}
{"_id":{"$numberInt":"2"},"name":"Bolt","sites":[{"city":"Rome"}],"parent":1}
{"_id":"3","name":"Cog","rival":2}
{"_id":18446744073709551615,"name":null}
{"_id":"cafe\u0301"}
END
larder index store makers name --unique
larder index store makers sites.city
larder index store stock shop,count --unique
larder link store stock maker makers --on-delete cascade
larder link store makers parent makers --on-delete deny
larder link store makers rival makers --on-delete nullify

larder compact store
larder verify store
larder stats store --json | jq -c 'del(.fileBytes, .pageSize, .freePages, .overflowPages, .readers)' > stats.json
rm writer conditional countries.json store/lock.mdb
bash "$fixture/writer/record.sh" store < "$fixture/transcript.txt" > transcript.txt
