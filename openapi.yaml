openapi: 3.1.0
info:
  title: Glitchwatch
  version: 0.1.0
  description: Finds the game bugs that do not crash. Without API keys, on loopback, no authorization is needed.
tags:
- name: events
  description: Send variable changes and get verdicts
- name: sessions
  description: Sessions and their kept history
- name: builds
  description: Verdicts over many sessions
- name: incidents
  description: Like anomalies, grouped
- name: settings
  description: Profiles and baselines
- name: system
  description: Games, detectors, probes and metrics
paths:
  /v1/games/{game}/sessions/{session}/events:
    post:
      summary: Score a batch of events
      description: The batch is stored whole or not at all. Games and sessions come into being with their first batch.
      tags:
      - events
      operationId: post_events
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Answer'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '408':
          $ref: '#/components/responses/408'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '500':
          $ref: '#/components/responses/500'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - ingest
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Batch'
      parameters:
      - in: query
        name: verdicts
        schema:
          type: string
          enum:
          - all
          - anomalous
          default: all
      - in: header
        name: Idempotency-Key
        description: A batch that is sent again with the same key is answered again, and learned only once.
        schema:
          type: string
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    get:
      parameters:
      - in: query
        name: cursor
        schema:
          type: integer
          default: 0
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 1000
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: from_seq
        schema:
          type: integer
          default: 0
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: entity
        schema:
          type: string
        required: false
      - in: query
        name: type
        schema:
          type: string
        required: false
      - in: query
        name: cause
        schema:
          type: string
        required: false
      - in: query
        name: format
        schema:
          type:
          - string
          - 'null'
          default: null
          enum:
          - json
          - jsonl
          - null
        required: false
      responses:
        '422':
          $ref: '#/components/responses/422'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_KeptEvent_'
            application/jsonl:
              schema:
                type: string
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      summary: Read a session's kept events
      description: '`format=jsonl` gives all of them as a trace that `glitchwatch replay` reads.'
      tags:
      - sessions
      operationId: list_events
      security:
      - apiKey:
        - read
      - {}
  /v1/games/{game}/sessions:
    get:
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          pattern: ^([0-9a-f]{2})+$
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 50
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: build
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      - in: query
        name: verdict
        schema:
          type:
          - string
          - 'null'
          default: null
          enum:
          - learning
          - pass
          - review
          - fail
          - null
        required: false
      - in: query
        name: state
        schema:
          type:
          - string
          - 'null'
          default: null
          enum:
          - open
          - closed
          - abandoned
          - null
        required: false
      responses:
        '422':
          $ref: '#/components/responses/422'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Session_'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      summary: List sessions, the newest first
      tags:
      - sessions
      operationId: list_sessions
      security:
      - apiKey:
        - read
      - {}
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
  /v1/games/{game}/sessions/{session}:
    get:
      summary: Get a session's verdict
      tags:
      - sessions
      operationId: get_session
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - read
      - {}
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    delete:
      summary: Delete a session
      description: Its build no longer counts it. Incidents keep their examples.
      tags:
      - sessions
      operationId: delete_session
      responses:
        '204':
          description: Done
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - admin
      - {}
  /v1/games/{game}/sessions/{session}/close:
    post:
      summary: Close a session
      description: It takes no more events. Closing it again with the same outcome changes nothing.
      tags:
      - sessions
      operationId: close_session
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '408':
          $ref: '#/components/responses/408'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - ingest
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Closing'
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
  /v1/games/{game}/sessions/{session}/anomalies:
    get:
      parameters:
      - in: query
        name: cursor
        schema:
          type: integer
          default: 0
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 1000
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: from_seq
        schema:
          type: integer
          default: 0
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: entity
        schema:
          type: string
        required: false
      - in: query
        name: type
        schema:
          type: string
        required: false
      - in: query
        name: cause
        schema:
          type: string
        required: false
      - in: query
        name: format
        schema:
          type:
          - string
          - 'null'
          default: null
          enum:
          - json
          - jsonl
          - csv
          - null
        required: false
      - in: query
        name: incident
        schema:
          type: string
        required: false
      - in: query
        name: variable
        schema:
          type: string
        required: false
      - in: query
        name: kind
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/422'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Anomaly_'
            application/jsonl:
              schema:
                type: string
            text/csv:
              schema:
                type: string
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      summary: Read a session's kept anomalies
      description: '`variable` and `kind` are those of the first finding. `format=csv` and `format=jsonl` give all as a file.'
      tags:
      - sessions
      operationId: list_anomalies
      security:
      - apiKey:
        - read
      - {}
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    - in: path
      name: session
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
  /v1/games/{game}/builds:
    get:
      parameters:
      - in: query
        name: cursor
        schema:
          type: integer
          default: 0
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 50
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: verdict
        schema:
          type:
          - string
          - 'null'
          default: null
          enum:
          - learning
          - pass
          - review
          - fail
          - null
        required: false
      responses:
        '422':
          $ref: '#/components/responses/422'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_BuildSummary_'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      summary: List builds, the newest first
      tags:
      - builds
      operationId: list_builds
      security:
      - apiKey:
        - read
      - {}
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
  /v1/games/{game}/builds/{build}:
    get:
      parameters:
      - in: query
        name: against
        description: Another build to compare rates with.
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      responses:
        '422':
          $ref: '#/components/responses/422'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Build'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      summary: Get a build's verdict and incidents
      tags:
      - builds
      operationId: get_build
      security:
      - apiKey:
        - read
      - {}
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    - in: path
      name: build
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
  /v1/games/{game}/incidents:
    get:
      parameters:
      - in: query
        name: cursor
        schema:
          type: integer
          default: 0
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 50
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: build
        description: Count within this build alone.
        schema:
          type:
          - string
          - 'null'
          default: null
        required: false
      - in: query
        name: status
        schema:
          type: string
          enum:
          - open
          - confirmed
          - expected
          - resolved
        required: false
      - in: query
        name: severity
        schema:
          type: string
          enum:
          - critical
          - high
          - medium
          - low
          - none
        required: false
      - in: query
        name: type
        schema:
          type: string
        required: false
      - in: query
        name: cause
        schema:
          type: string
        required: false
      - in: query
        name: variable
        schema:
          type: string
        required: false
      - in: query
        name: kind
        schema:
          type: string
        required: false
      responses:
        '422':
          $ref: '#/components/responses/422'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Incident_'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      summary: List incidents, the most severe first
      tags:
      - incidents
      operationId: list_incidents
      security:
      - apiKey:
        - read
      - {}
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
  /v1/games/{game}/incidents/{incident}:
    get:
      summary: Get an incident
      tags:
      - incidents
      operationId: get_incident
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Incident'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - read
      - {}
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    - in: path
      name: incident
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    patch:
      summary: Triage an incident
      description: Session and build verdicts follow at once. Verdicts on events never change.
      tags:
      - incidents
      operationId: triage_incident
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Incident'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '408':
          $ref: '#/components/responses/408'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - admin
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TriageChange'
  /v1/games/{game}/incidents/{incident}/examples:
    get:
      summary: Get an incident's examples, the worst first
      tags:
      - incidents
      operationId: list_examples
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Example_'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - read
      - {}
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    - in: path
      name: incident
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
  /v1/games/{game}/profiles:
    get:
      parameters:
      - in: query
        name: cursor
        schema:
          type: integer
          default: 0
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 50
          minimum: 1
          maximum: 1000
        required: false
      responses:
        '422':
          $ref: '#/components/responses/422'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_SavedProfile_'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      summary: List profiles, with the built-in ones
      tags:
      - settings
      operationId: list_profiles
      security:
      - apiKey:
        - read
      - {}
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
  /v1/games/{game}/profiles/{name}:
    get:
      summary: Get a profile
      tags:
      - settings
      operationId: get_profile
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SavedProfile'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - read
      - {}
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    put:
      summary: Save a new version of a profile
      description: Sessions that have begun keep the version that they began with.
      tags:
      - settings
      operationId: put_profile
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SavedProfile'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '408':
          $ref: '#/components/responses/408'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - admin
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ProfileDraft'
    delete:
      summary: Delete a profile
      tags:
      - settings
      operationId: delete_profile
      responses:
        '204':
          description: Done
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - admin
      - {}
  /v1/games/{game}/baselines:
    get:
      parameters:
      - in: query
        name: cursor
        schema:
          type: integer
          default: 0
          minimum: 0
          maximum: 9007199254740992
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 50
          minimum: 1
          maximum: 1000
        required: false
      responses:
        '422':
          $ref: '#/components/responses/422'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Baseline_'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      summary: List baselines
      tags:
      - settings
      operationId: list_baselines
      security:
      - apiKey:
        - read
      - {}
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
  /v1/games/{game}/baselines/{name}:
    get:
      summary: Get a baseline
      tags:
      - settings
      operationId: get_baseline
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Baseline'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - read
      - {}
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    put:
      summary: Learn a new version of a baseline from good sessions
      description: Sessions that have begun keep the version that they began with.
      tags:
      - settings
      operationId: put_baseline
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Baseline'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '408':
          $ref: '#/components/responses/408'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '500':
          $ref: '#/components/responses/500'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - admin
      - {}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BaselineSource'
    delete:
      summary: Delete a baseline
      tags:
      - settings
      operationId: delete_baseline
      responses:
        '204':
          description: Done
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '409':
          $ref: '#/components/responses/409'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - admin
      - {}
  /v1/games/{game}/baselines/{name}/file:
    get:
      summary: Export a baseline as a file
      tags:
      - settings
      operationId: export_baseline
      responses:
        '200':
          description: OK
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - read
      - {}
    parameters:
    - in: path
      name: game
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    - in: path
      name: name
      required: true
      schema:
        type: string
        minLength: 1
        maxLength: 128
    put:
      summary: Import an exported file as a new version of a baseline
      tags:
      - settings
      operationId: import_baseline
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Baseline'
        '400':
          $ref: '#/components/responses/400'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '404':
          $ref: '#/components/responses/404'
        '408':
          $ref: '#/components/responses/408'
        '409':
          $ref: '#/components/responses/409'
        '413':
          $ref: '#/components/responses/413'
        '415':
          $ref: '#/components/responses/415'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '500':
          $ref: '#/components/responses/500'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - admin
      - {}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/games:
    get:
      parameters:
      - in: query
        name: cursor
        schema:
          type: string
          pattern: ^([0-9a-f]{2})+$
        required: false
      - in: query
        name: limit
        schema:
          type: integer
          default: 50
          minimum: 1
          maximum: 1000
        required: false
      responses:
        '422':
          $ref: '#/components/responses/422'
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Game_'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      summary: List the games that the key may read
      tags:
      - system
      operationId: list_games
      security:
      - apiKey:
        - read
      - {}
  /v1/detectors:
    get:
      summary: List detectors with their parameters, plug-ins included
      tags:
      - system
      operationId: list_detectors
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_DetectorInfo_'
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - read
      - {}
  /healthz:
    get:
      summary: Liveness, which ignores the store
      tags:
      - system
      operationId: get_health
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '403':
          $ref: '#/components/responses/403'
      security: []
  /readyz:
    get:
      summary: Readiness, which checks the store
      tags:
      - system
      operationId: get_readiness
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '403':
          $ref: '#/components/responses/403'
        '503':
          $ref: '#/components/responses/503'
      security: []
  /metrics:
    get:
      summary: Prometheus metrics, summed over this replica's workers
      tags:
      - system
      operationId: get_metrics
      responses:
        '200':
          description: OK
          content:
            text/plain:
              schema:
                type: string
        '401':
          $ref: '#/components/responses/401'
        '403':
          $ref: '#/components/responses/403'
        '422':
          $ref: '#/components/responses/422'
        '429':
          $ref: '#/components/responses/429'
        '503':
          $ref: '#/components/responses/503'
      security:
      - apiKey:
        - read
      - {}
components:
  securitySchemes:
    apiKey:
      type: http
      scheme: bearer
  responses:
    '400':
      description: The body cannot be read.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '401':
      description: No valid API key.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '403':
      description: The key lacks the scope or is for another game; or, without keys, the Host or Origin is foreign.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '404':
      description: Something that the path or the body names does not exist.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '408':
      description: The body arrived too slowly.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '409':
      description: The request contradicts what is stored.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '413':
      description: The body, or its number of events, is over a limit.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '415':
      description: The Content-Encoding is not gzip.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '422':
      description: A field is wrong or over a limit.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '429':
      description: The service is busy; wait for Retry-After.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '500':
      description: A plug-in detector failed, and nothing was stored.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    '503':
      description: The store is down, full or of an unknown format; wait for Retry-After.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
  schemas:
    Anomaly:
      title: Anomaly
      description: An anomalous event with its verdict.
      type: object
      properties:
        tick:
          anyOf:
          - type: integer
            minimum: -9223372036854775808
            maximum: 9223372036854775807
          - type: number
          - type: 'null'
          default: null
        entity:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        type:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        cause:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        values:
          anyOf:
          - type: object
            additionalProperties:
              anyOf:
              - type: integer
              - type: number
              - type: boolean
              - enum:
                - -Infinity
                - Infinity
                - NaN
          - type: 'null'
          default: null
        changes:
          anyOf:
          - type: object
            additionalProperties:
              anyOf:
              - type: integer
              - type: number
              - type: boolean
              - enum:
                - -Infinity
                - Infinity
                - NaN
          - type: 'null'
          default: null
        resync:
          anyOf:
          - type: boolean
          - type: array
            items:
              type: string
          default: false
        despawn:
          type: boolean
          default: false
        context: {}
        seq:
          type: integer
        score:
          type: number
        findings:
          type: array
          items:
            $ref: '#/components/schemas/Finding'
        incident:
          type: string
          default: ''
      required:
      - seq
      - score
      - findings
      additionalProperties: false
    Answer:
      title: Answer
      type: object
      properties:
        verdicts:
          type: array
          items:
            $ref: '#/components/schemas/Verdict'
      required:
      - verdicts
    Baseline:
      title: Baseline
      description: What was learned from chosen good sessions.
      type: object
      properties:
        name:
          type: string
        version:
          type: integer
        created_at:
          type: string
        sessions:
          type: array
          items:
            type: string
        events:
          type: integer
        variables:
          type: object
          additionalProperties:
            type: array
            items:
              type: string
      required:
      - name
      - version
      - created_at
      - sessions
      - events
      - variables
    BaselineSource:
      title: BaselineSource
      description: 'Good sessions to learn from: either named ones, or those of a build.'
      type: object
      properties:
        sessions:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 128
            maxItems: 1000
            minItems: 1
          - type: 'null'
          default: null
        build:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
      required: []
      additionalProperties: false
      anyOf:
      - required:
        - sessions
        properties:
          sessions:
            type: array
          build:
            type: 'null'
      - required:
        - build
        properties:
          sessions:
            type: 'null'
          build:
            type: string
    Batch:
      title: Batch
      description: Events of one session, in order. Its first batch fixes `build`, `profile`, `baseline` and `meta`.
      type: object
      properties:
        events:
          type: array
          items:
            $ref: '#/components/schemas/Event'
          maxItems: 10000
        build:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        profile:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        baseline:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        meta:
          anyOf:
          - type: object
          - type: 'null'
          default: null
        first_seq:
          anyOf:
          - type: integer
            minimum: 0
            maximum: 9007199254740992
          - type: number
            minimum: 0
            maximum: 9007199254740992.0
            multipleOf: 1
          - type: 'null'
          default: null
      required:
      - events
      additionalProperties: false
    Build:
      title: Build
      type: object
      properties:
        build:
          type: string
        verdict:
          enum:
          - fail
          - learning
          - pass
          - review
        reason:
          type: string
        sessions:
          type: integer
        open_sessions:
          type: integer
        crashed_sessions:
          type: integer
        verdicts:
          type: object
          propertyNames:
            enum:
            - fail
            - learning
            - pass
            - review
          additionalProperties:
            type: integer
        events:
          type: integer
        anomalies:
          type: integer
        started_at:
          type: string
        updated_at:
          type: string
        against:
          anyOf:
          - type: string
          - type: 'null'
        incidents:
          $ref: '#/components/schemas/IncidentChanges'
        missing_variables:
          type: array
          items:
            $ref: '#/components/schemas/MissingVariable'
      required:
      - build
      - verdict
      - reason
      - sessions
      - open_sessions
      - crashed_sessions
      - verdicts
      - events
      - anomalies
      - started_at
      - updated_at
      - against
      - incidents
      - missing_variables
    BuildSummary:
      title: BuildSummary
      description: '`verdicts` counts its sessions by theirs.'
      type: object
      properties:
        build:
          type: string
        verdict:
          enum:
          - fail
          - learning
          - pass
          - review
        reason:
          type: string
        sessions:
          type: integer
        open_sessions:
          type: integer
        crashed_sessions:
          type: integer
        verdicts:
          type: object
          propertyNames:
            enum:
            - fail
            - learning
            - pass
            - review
          additionalProperties:
            type: integer
        events:
          type: integer
        anomalies:
          type: integer
        started_at:
          type: string
        updated_at:
          type: string
      required:
      - build
      - verdict
      - reason
      - sessions
      - open_sessions
      - crashed_sessions
      - verdicts
      - events
      - anomalies
      - started_at
      - updated_at
    Closing:
      title: Closing
      type: object
      properties:
        outcome:
          enum:
          - completed
          - crashed
          default: completed
      required: []
      additionalProperties: false
    DetectorChoice:
      title: DetectorChoice
      description: A detector of /v1/detectors, with the parameters that differ from its defaults.
      type: object
      properties:
        name:
          type: string
        parameters:
          type: object
          additionalProperties:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
          default: {}
      required:
      - name
      additionalProperties: false
    DetectorInfo:
      title: DetectorInfo
      type: object
      properties:
        name:
          type: string
        description:
          type: string
        scopes:
          type: array
          items:
            enum:
            - entity
            - population
            - sum
        parameters:
          type: array
          items:
            $ref: '#/components/schemas/Parameter'
      required:
      - name
      - description
      - scopes
      - parameters
    Event:
      title: Event
      description: Readings (`values`) or differences (`changes`) of one entity's variables. A despawn needs neither.
      type: object
      properties:
        tick:
          anyOf:
          - type: integer
            minimum: -9223372036854775808
            maximum: 9223372036854775807
          - type: number
          - type: 'null'
          default: null
        entity:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        type:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        cause:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        values:
          anyOf:
          - type: object
            additionalProperties:
              anyOf:
              - type: integer
                minimum: -9223372036854775808
                maximum: 18446744073709551615
              - type: number
              - type: boolean
              - enum:
                - -Infinity
                - Infinity
                - NaN
            propertyNames:
              minLength: 1
              maxLength: 128
            maxProperties: 256
          - type: 'null'
          default: null
        changes:
          anyOf:
          - type: object
            additionalProperties:
              anyOf:
              - type: integer
                minimum: -9223372036854775808
                maximum: 18446744073709551615
              - type: number
              - type: boolean
              - enum:
                - -Infinity
                - Infinity
                - NaN
            propertyNames:
              minLength: 1
              maxLength: 128
            maxProperties: 256
          - type: 'null'
          default: null
        resync:
          anyOf:
          - type: boolean
          - type: array
            items:
              type: string
          default: false
        despawn:
          type: boolean
          default: false
        context: {}
      required: []
      additionalProperties: false
      anyOf:
      - required:
        - values
        properties:
          values:
            type: object
          changes:
            type: 'null'
      - required:
        - changes
        properties:
          values:
            type: 'null'
          changes:
            type: object
      - required:
        - despawn
        properties:
          values:
            type: 'null'
          changes:
            type: 'null'
          despawn:
            const: true
    Example:
      title: Example
      description: A session's worst anomaly of an incident, and what is needed to reproduce it.
      type: object
      properties:
        session:
          type: string
        build:
          anyOf:
          - type: string
          - type: 'null'
        started_at:
          type: string
        meta:
          type: object
        anomaly:
          $ref: '#/components/schemas/Anomaly'
        events:
          type: array
          items:
            $ref: '#/components/schemas/KeptEvent'
      required:
      - session
      - build
      - started_at
      - meta
      - anomaly
      - events
    Finding:
      title: Finding
      description: Why an event is anomalous. `observed` is the change seen, `expected` the range of ordinary ones.
      type: object
      properties:
        variable:
          type: string
        kind:
          type: string
        detector:
          type: string
        observed:
          anyOf:
          - type: integer
          - type: number
          - enum:
            - -Infinity
            - Infinity
            - NaN
        expected:
          anyOf:
          - type: array
            minItems: 2
            maxItems: 2
            items:
              anyOf:
              - type: integer
              - type: number
          - type: 'null'
        message:
          type: string
        related:
          type: array
          items:
            type: string
          default: []
      required:
      - variable
      - kind
      - detector
      - observed
      - expected
      - message
    Game:
      title: Game
      type: object
      properties:
        game:
          type: string
      required:
      - game
    Health:
      title: Health
      type: object
      properties:
        status:
          enum:
          - ok
      required:
      - status
    Incident:
      title: Incident
      description: Anomalies of one type, cause, variable and kind. `message`, `session` and `seq` tell of the worst.
      type: object
      properties:
        id:
          type: string
        type:
          anyOf:
          - type: string
          - type: 'null'
        cause:
          anyOf:
          - type: string
          - type: 'null'
        variable:
          type: string
        kind:
          type: string
        message:
          type: string
        severity:
          enum:
          - critical
          - high
          - low
          - medium
          - none
        status:
          enum:
          - confirmed
          - expected
          - open
          - resolved
        reopened:
          type: boolean
        note:
          type: string
        range:
          anyOf:
          - type: array
            minItems: 2
            maxItems: 2
            items:
              type: number
          - type: 'null'
        sizes:
          anyOf:
          - type: array
            minItems: 2
            maxItems: 2
            items:
              type: number
          - type: 'null'
        count:
          type: integer
        counted:
          type: integer
        strong:
          type: integer
        sessions:
          type: integer
        failed_sessions:
          type: integer
        score:
          type: number
        session:
          type: string
        seq:
          type: integer
        first_build:
          anyOf:
          - type: string
          - type: 'null'
        last_build:
          anyOf:
          - type: string
          - type: 'null'
        first_seen:
          type: string
        last_seen:
          type: string
      required:
      - id
      - type
      - cause
      - variable
      - kind
      - message
      - severity
      - status
      - reopened
      - note
      - range
      - sizes
      - count
      - counted
      - strong
      - sessions
      - failed_sessions
      - score
      - session
      - seq
      - first_build
      - last_build
      - first_seen
      - last_seen
    IncidentChanges:
      title: IncidentChanges
      description: Each ranked by severity. Without another build to compare with, all but the expected ones are new.
      type: object
      properties:
        new:
          type: array
          items:
            $ref: '#/components/schemas/Incident'
        regressed:
          type: array
          items:
            $ref: '#/components/schemas/Incident'
        known:
          type: array
          items:
            $ref: '#/components/schemas/Incident'
        gone:
          type: array
          items:
            $ref: '#/components/schemas/Incident'
      required:
      - new
      - regressed
      - known
      - gone
    KeptEvent:
      title: KeptEvent
      description: An event of a session's history.
      type: object
      properties:
        tick:
          anyOf:
          - type: integer
            minimum: -9223372036854775808
            maximum: 9223372036854775807
          - type: number
          - type: 'null'
          default: null
        entity:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        type:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        cause:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        values:
          anyOf:
          - type: object
            additionalProperties:
              anyOf:
              - type: integer
              - type: number
              - type: boolean
              - enum:
                - -Infinity
                - Infinity
                - NaN
          - type: 'null'
          default: null
        changes:
          anyOf:
          - type: object
            additionalProperties:
              anyOf:
              - type: integer
              - type: number
              - type: boolean
              - enum:
                - -Infinity
                - Infinity
                - NaN
          - type: 'null'
          default: null
        resync:
          anyOf:
          - type: boolean
          - type: array
            items:
              type: string
          default: false
        despawn:
          type: boolean
          default: false
        context: {}
        seq:
          type: integer
          default: -1
      required: []
      additionalProperties: false
    MissingVariable:
      title: MissingVariable
      type: object
      properties:
        type:
          anyOf:
          - type: string
          - type: 'null'
        variable:
          type: string
      required:
      - type
      - variable
    Page_Anomaly_:
      title: Page[Anomaly]
      description: Send `next_cursor` as `cursor` for the next page; it is null on the last.
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Anomaly'
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - items
      - next_cursor
    Page_Baseline_:
      title: Page[Baseline]
      description: Send `next_cursor` as `cursor` for the next page; it is null on the last.
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Baseline'
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - items
      - next_cursor
    Page_BuildSummary_:
      title: Page[BuildSummary]
      description: Send `next_cursor` as `cursor` for the next page; it is null on the last.
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/BuildSummary'
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - items
      - next_cursor
    Page_DetectorInfo_:
      title: Page[DetectorInfo]
      description: Send `next_cursor` as `cursor` for the next page; it is null on the last.
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/DetectorInfo'
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - items
      - next_cursor
    Page_Example_:
      title: Page[Example]
      description: Send `next_cursor` as `cursor` for the next page; it is null on the last.
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Example'
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - items
      - next_cursor
    Page_Game_:
      title: Page[Game]
      description: Send `next_cursor` as `cursor` for the next page; it is null on the last.
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Game'
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - items
      - next_cursor
    Page_Incident_:
      title: Page[Incident]
      description: Send `next_cursor` as `cursor` for the next page; it is null on the last.
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Incident'
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - items
      - next_cursor
    Page_KeptEvent_:
      title: Page[KeptEvent]
      description: Send `next_cursor` as `cursor` for the next page; it is null on the last.
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/KeptEvent'
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - items
      - next_cursor
    Page_SavedProfile_:
      title: Page[SavedProfile]
      description: Send `next_cursor` as `cursor` for the next page; it is null on the last.
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/SavedProfile'
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - items
      - next_cursor
    Page_Session_:
      title: Page[Session]
      description: Send `next_cursor` as `cursor` for the next page; it is null on the last.
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Session'
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
      required:
      - items
      - next_cursor
    Parameter:
      title: Parameter
      description: One setting of a detector. The type of its default is the type that it takes.
      type: object
      properties:
        name:
          type: string
        default:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
        description:
          type: string
        minimum:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        maximum:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        choices:
          type: array
          items:
            type: string
          default: []
      required:
      - name
      - default
      - description
    Problem:
      title: Problem
      description: What went wrong, and how to put it right. `event` is an index into the batch.
      type: object
      properties:
        type:
          type: string
        title:
          type: string
        status:
          type: integer
        detail:
          type: string
        field:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        event:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        next_seq:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
        state:
          anyOf:
          - type: string
          - type: 'null'
          default: null
        detector:
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required:
      - type
      - title
      - status
      - detail
    ProfileDraft:
      title: ProfileDraft
      description: A profile as it is PUT. `name` and `version` are ignored, so that one can be read, edited and sent back.
      type: object
      properties:
        detectors:
          anyOf:
          - type: array
            items:
              anyOf:
              - type: string
              - $ref: '#/components/schemas/DetectorChoice'
            maxItems: 16
          - type: 'null'
          default: null
        ensemble:
          enum:
          - intersection
          - mean
          - union
          - vote
          default: union
        window:
          type: integer
          minimum: 8
          maximum: 16384
          default: 256
        scope:
          enum:
          - entity
          - population
          - sum
          default: population
        ignore:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 128
          maxItems: 256
          default: []
        rules:
          type: array
          items:
            $ref: '#/components/schemas/Rule'
          maxItems: 256
          default: []
        name:
          type: string
          default: ''
        version:
          type: integer
          default: 0
      required: []
      additionalProperties: false
    Rule:
      title: Rule
      description: Declared limits of one variable, in entities of one `type` or of all.
      type: object
      properties:
        variable:
          type: string
          minLength: 1
          maxLength: 128
        type:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        min:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        max:
          anyOf:
          - type: number
          - type: 'null'
          default: null
        max_step:
          anyOf:
          - type: number
            minimum: 0
          - type: 'null'
          default: null
        monotonic:
          anyOf:
          - enum:
            - falling
            - rising
          - type: 'null'
          default: null
        at_most:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 128
          - type: 'null'
          default: null
        max_silence:
          anyOf:
          - type: number
            minimum: 0
          - type: 'null'
          default: null
      required:
      - variable
      additionalProperties: false
    SavedProfile:
      title: SavedProfile
      description: A profile under its name. Built-in ones have version 0.
      type: object
      properties:
        detectors:
          anyOf:
          - type: array
            items:
              anyOf:
              - type: string
              - $ref: '#/components/schemas/DetectorChoice'
            maxItems: 16
          - type: 'null'
          default: null
        ensemble:
          enum:
          - intersection
          - mean
          - union
          - vote
          default: union
        window:
          type: integer
          minimum: 8
          maximum: 16384
          default: 256
        scope:
          enum:
          - entity
          - population
          - sum
          default: population
        ignore:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 128
          maxItems: 256
          default: []
        rules:
          type: array
          items:
            $ref: '#/components/schemas/Rule'
          maxItems: 256
          default: []
        name:
          type: string
          default: ''
        version:
          type: integer
          default: 0
      required: []
      additionalProperties: false
    Session:
      title: Session
      description: '`events` and `anomalies` are exact, however many are kept. `variables` are by type, "" being the default.'
      type: object
      properties:
        game:
          type: string
        session:
          type: string
        verdict:
          enum:
          - fail
          - learning
          - pass
          - review
        reason:
          type: string
        state:
          enum:
          - abandoned
          - closed
          - open
        outcome:
          anyOf:
          - enum:
            - completed
            - crashed
          - type: 'null'
        build:
          anyOf:
          - type: string
          - type: 'null'
        profile:
          type: string
        profile_version:
          type: integer
        baseline:
          anyOf:
          - type: string
          - type: 'null'
        baseline_version:
          anyOf:
          - type: integer
          - type: 'null'
        meta:
          type: object
        events:
          type: integer
        judged:
          type: integer
        anomalies:
          type: integer
        incidents:
          type: array
          items:
            $ref: '#/components/schemas/SessionIncident'
        variables:
          type: object
          additionalProperties:
            type: array
            items:
              type: string
        started_at:
          type: string
        updated_at:
          type: string
        expires_at:
          type: string
      required:
      - game
      - session
      - verdict
      - reason
      - state
      - outcome
      - build
      - profile
      - profile_version
      - baseline
      - baseline_version
      - meta
      - events
      - judged
      - anomalies
      - incidents
      - variables
      - started_at
      - updated_at
      - expires_at
    SessionIncident:
      title: SessionIncident
      description: An incident within one session. `counted` leaves out what triage excuses; `seq` is its worst anomaly.
      type: object
      properties:
        id:
          type: string
        type:
          anyOf:
          - type: string
          - type: 'null'
        cause:
          anyOf:
          - type: string
          - type: 'null'
        variable:
          type: string
        kind:
          type: string
        message:
          type: string
        status:
          enum:
          - confirmed
          - expected
          - open
          - resolved
        count:
          type: integer
        counted:
          type: integer
        fails:
          type: boolean
        score:
          type: number
        seq:
          type: integer
      required:
      - id
      - type
      - cause
      - variable
      - kind
      - message
      - status
      - count
      - counted
      - fails
      - score
      - seq
    TriageChange:
      title: TriageChange
      description: What is left out stays as it is. `range` bounds the sizes that `expected` excuses.
      type: object
      properties:
        status:
          enum:
          - confirmed
          - expected
          - open
          - resolved
        note:
          type: string
          maxLength: 4000
        range:
          type: array
          minItems: 2
          maxItems: 2
          items:
            type: number
      required: []
      additionalProperties: false
    Verdict:
      title: Verdict
      description: The answer to one event.
      type: object
      properties:
        seq:
          type: integer
        score:
          type: number
        anomalous:
          type: boolean
        learning:
          type: boolean
          default: false
        findings:
          anyOf:
          - type: array
            items:
              $ref: '#/components/schemas/Finding'
          - type: 'null'
          default: null
      required:
      - seq
      - score
      - anomalous
