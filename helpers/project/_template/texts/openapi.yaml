openapi: 3.1.0
info:
  title: The backend of Puffin Dash
  version: "1"
  description: >-
    The contract of the final project. Days and weeks are UTC's, and a week starts on Monday. An
    answer may have more fields than are named here. Requests that overlap behave as if one came
    after the other, so each read shows one moment. The
    game never sends a player's name with a slash in it.
paths:
  /health:
    parameters: [$ref: "#/components/parameters/Now"]
    get:
      summary: Ask Redis whether it is there (stage 1)
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema: {type: object, required: [ok], properties: {ok: {const: true}}}
        "503": {$ref: "#/components/responses/Away"}
  /awards:
    parameters: [$ref: "#/components/parameters/Now"]
    post:
      summary: Add points, for all time and for this week (stages 2, 5, 14 and 15)
      description: An id that was counted in the last 24 hours changes nothing.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id, player, points]
              properties:
                id: {$ref: "#/components/schemas/Name"}
                player: {$ref: "#/components/schemas/Name"}
                points: {$ref: "#/components/schemas/Points"}
      responses:
        "200": {$ref: "#/components/responses/Score"}
        "400": {$ref: "#/components/responses/Bad"}
        "503": {$ref: "#/components/responses/Away"}
  /purchases:
    parameters: [$ref: "#/components/parameters/Now"]
    post:
      summary: Spend points from the all-time score (stages 13 and 15)
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [player, points]
              properties:
                player: {$ref: "#/components/schemas/Name"}
                points: {$ref: "#/components/schemas/Points"}
      responses:
        "200": {$ref: "#/components/responses/Score"}
        "400": {$ref: "#/components/responses/Bad"}
        "409": {description: The player has too few points. Nothing has changed.}
        "503": {$ref: "#/components/responses/Away"}
  /players/{player}:
    parameters: [$ref: "#/components/parameters/Now", $ref: "#/components/parameters/Player"]
    get:
      summary: A player's all-time score (stage 2)
      responses:
        "200": {$ref: "#/components/responses/Score"}
        "404": {$ref: "#/components/responses/Stranger"}
        "503": {$ref: "#/components/responses/Away"}
  /top:
    parameters: [$ref: "#/components/parameters/Now"]
    get:
      summary: The best players (stages 3 and 5)
      parameters:
        - $ref: "#/components/parameters/N"
        - {name: period, in: query, schema: {enum: [all, week, last-week], default: all}}
      responses:
        "200": {$ref: "#/components/responses/Players"}
        "400": {$ref: "#/components/responses/Bad"}
        "503": {$ref: "#/components/responses/Away"}
  /players/{player}/around:
    parameters: [$ref: "#/components/parameters/Now", $ref: "#/components/parameters/Player"]
    get:
      summary: A player, and up to `reach` rows of the all-time board on each side (stage 4)
      parameters:
        - {name: reach, in: query, schema: {type: integer, minimum: 0, maximum: 10, default: 2}}
      responses:
        "200": {$ref: "#/components/responses/Players"}
        "400": {$ref: "#/components/responses/Bad"}
        "404": {$ref: "#/components/responses/Stranger"}
        "503": {$ref: "#/components/responses/Away"}
  /checkins:
    parameters: [$ref: "#/components/parameters/Now"]
    post:
      summary: Check in for today (stage 6)
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [account]
              properties: {account: {$ref: "#/components/schemas/Account"}}
      responses:
        "200":
          description: Whether this was the account's first check-in today.
          content:
            application/json:
              schema: {type: object, required: [first], properties: {first: {type: boolean}}}
        "400": {$ref: "#/components/responses/Bad"}
        "503": {$ref: "#/components/responses/Away"}
  /active:
    parameters: [$ref: "#/components/parameters/Now"]
    get:
      summary: How many different accounts checked in (stage 6)
      parameters: [$ref: "#/components/parameters/Days"]
      responses:
        "200":
          description: The exact count.
          content:
            application/json:
              schema: {type: object, required: [accounts], properties: {accounts: {type: integer}}}
        "400": {$ref: "#/components/responses/Bad"}
        "503": {$ref: "#/components/responses/Away"}
  /accounts/{account}/streak:
    parameters:
      - $ref: "#/components/parameters/Now"
      - {name: account, in: path, required: true, schema: {$ref: "#/components/schemas/Account"}}
    get:
      summary: Days in a row with a check-in, ending today or yesterday (stage 7)
      responses:
        "200":
          description: The streak, which stops growing at 30.
          content:
            application/json:
              schema:
                type: object
                required: [streak]
                properties: {streak: {type: integer, minimum: 0, maximum: 30}}
        "503": {$ref: "#/components/responses/Away"}
  /visits:
    parameters: [$ref: "#/components/parameters/Now"]
    post:
      summary: Record a page's visitors (stage 8)
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [page, visitors]
              properties:
                page: {$ref: "#/components/schemas/Name"}
                visitors: {$ref: "#/components/schemas/Names"}
      responses:
        "200": {description: Recorded.}
        "400": {$ref: "#/components/responses/Bad"}
        "503": {$ref: "#/components/responses/Away"}
  /visitors:
    parameters: [$ref: "#/components/parameters/Now"]
    get:
      summary: How many different visitors a page had (stage 8)
      parameters:
        - {name: page, in: query, required: true, schema: {$ref: "#/components/schemas/Name"}}
        - $ref: "#/components/parameters/Days"
      responses:
        "200":
          description: The count, within 3%.
          content:
            application/json:
              schema: {type: object, required: [visitors], properties: {visitors: {type: integer}}}
        "400": {$ref: "#/components/responses/Bad"}
        "503": {$ref: "#/components/responses/Away"}
  /chat:
    parameters: [$ref: "#/components/parameters/Now"]
    post:
      summary: Ask to send one of a player's 5 messages in any 60 seconds (stage 9)
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [player]
              properties: {player: {$ref: "#/components/schemas/Name"}}
      responses:
        "200":
          description: Allowed, with how many more would be now.
          content:
            application/json:
              schema:
                type: object
                required: [remaining]
                properties: {remaining: {type: integer, minimum: 0, maximum: 4}}
        "400": {$ref: "#/components/responses/Bad"}
        "429":
          description: Refused, and not counted.
          headers:
            Retry-After:
              description: The fewest whole seconds after which a message would be allowed.
              required: true
              schema: {type: integer, minimum: 1, maximum: 60}
        "503": {$ref: "#/components/responses/Away"}
  /shares:
    parameters: [$ref: "#/components/parameters/Now"]
    post:
      summary: Count one share for each name in the list (stages 10 and 12)
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [articles]
              properties: {articles: {$ref: "#/components/schemas/Names"}}
      responses:
        "200": {description: Counted.}
        "400": {$ref: "#/components/responses/Bad"}
        "503": {$ref: "#/components/responses/Away"}
  /unshares:
    parameters: [$ref: "#/components/parameters/Now"]
    post:
      summary: Take back one share that was made at `shared_at` (stage 11)
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [article, shared_at]
              properties:
                article: {$ref: "#/components/schemas/Name"}
                shared_at: {type: integer, minimum: 0}
      responses:
        "200": {description: Every window is as if the share had never happened.}
        "400": {$ref: "#/components/responses/Bad"}
        "503": {$ref: "#/components/responses/Away"}
  /trending:
    parameters: [$ref: "#/components/parameters/Now"]
    get:
      summary: The most shared articles (stages 10 and 12)
      parameters:
        - name: window
          in: query
          required: true
          description: This minute and the 4 or 59 before it, or this hour and the 23 before it.
          schema: {enum: [5m, 1h, 24h]}
        - $ref: "#/components/parameters/N"
      responses:
        "200":
          description: Most shares first, and ties by name, backwards.
          content:
            application/json:
              schema:
                type: object
                required: [articles]
                properties:
                  articles:
                    type: array
                    items:
                      type: object
                      required: [article, shares]
                      properties:
                        article: {$ref: "#/components/schemas/Name"}
                        shares: {type: integer, minimum: 1}
        "400": {$ref: "#/components/responses/Bad"}
        "503": {$ref: "#/components/responses/Away"}
components:
  schemas:
    Name: {type: string, minLength: 1}
    Names: {type: array, minItems: 1, maxItems: 1000, items: {$ref: "#/components/schemas/Name"}}
    Points: {type: integer, minimum: 1, maximum: 1000000}
    Account: {type: integer, minimum: 0, maximum: 99999}
  parameters:
    Now:
      name: X-Now
      in: header
      description: The time, in seconds since 1970. The checker always sends it.
      schema: {type: integer}
    Player: {name: player, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}}
    "N": {name: "n", in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 10}}
    Days:
      name: days
      in: query
      description: How many days to look at. Today is one of them.
      schema: {type: integer, minimum: 1, maximum: 7, default: 1}
  responses:
    Score:
      description: The player's all-time score.
      content:
        application/json:
          schema: {type: object, required: [score], properties: {score: {type: integer}}}
    Players:
      description: >-
        Highest score first, and ties by name, backwards, byte by byte. A rank is one more than the
        number of players with a higher score.
      content:
        application/json:
          schema:
            type: object
            required: [players]
            properties:
              players:
                type: array
                items:
                  type: object
                  required: [player, score, rank]
                  properties:
                    player: {$ref: "#/components/schemas/Name"}
                    score: {type: integer}
                    rank: {type: integer, minimum: 1}
    Bad: {description: The request breaks the contract. Nothing has changed.}
    Stranger: {description: The player has never had an award.}
    Away: {description: Redis did not answer, or is full. The request took effect once or not at all (stages 15 to 17).}
