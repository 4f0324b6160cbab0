SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;
CREATE FUNCTION public.follow_document() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO '$user', 'public'
    AS $$
        BEGIN
            IF TG_OP != 'INSERT' THEN DELETE FROM keywords WHERE key = old.key; END IF;
            IF TG_OP != 'DELETE' THEN
                INSERT INTO keywords SELECT new.key, ARRAY(SELECT DISTINCT string_to_table(new.terms, ' '));
            END IF;
            RETURN NULL;
        END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.activity (
    seq bigint NOT NULL,
    at double precision NOT NULL,
    agent character varying NOT NULL COLLATE pg_catalog."C",
    channel character varying NOT NULL COLLATE pg_catalog."C",
    action character varying NOT NULL COLLATE pg_catalog."C",
    operation character varying NOT NULL COLLATE pg_catalog."C",
    ids character varying NOT NULL COLLATE pg_catalog."C",
    reason character varying NOT NULL COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.activity_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.activity_seq_seq OWNED BY public.activity.seq;
CREATE TABLE public.agents (
    name character varying NOT NULL COLLATE pg_catalog."C",
    auth character varying NOT NULL COLLATE pg_catalog."C",
    channel character varying NOT NULL COLLATE pg_catalog."C",
    seen_at double precision NOT NULL
);
CREATE TABLE public.documents (
    key bigint NOT NULL,
    terms character varying NOT NULL COLLATE pg_catalog."C",
    opening character varying NOT NULL COLLATE pg_catalog."C",
    memory character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.documents ALTER COLUMN terms SET STATISTICS 0;
ALTER TABLE ONLY public.documents ALTER COLUMN opening SET STATISTICS 0;
ALTER TABLE ONLY public.documents ALTER COLUMN memory SET STATISTICS 0;
CREATE TABLE public.entries (
    seq bigint NOT NULL,
    id character varying NOT NULL COLLATE pg_catalog."C",
    subject character varying NOT NULL COLLATE pg_catalog."C",
    slot character varying NOT NULL COLLATE pg_catalog."C",
    agent character varying NOT NULL COLLATE pg_catalog."C",
    at double precision NOT NULL,
    batch character varying COLLATE pg_catalog."C",
    envelope character varying NOT NULL COLLATE pg_catalog."C",
    body character varying COLLATE pg_catalog."C",
    held boolean NOT NULL
);
ALTER TABLE ONLY public.entries ALTER COLUMN envelope SET STATISTICS 0;
ALTER TABLE ONLY public.entries ALTER COLUMN body SET STATISTICS 0;
CREATE SEQUENCE public.entries_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.entries_seq_seq OWNED BY public.entries.seq;
CREATE TABLE public.events (
    seq bigint NOT NULL,
    id character varying NOT NULL COLLATE pg_catalog."C",
    mark character varying NOT NULL COLLATE pg_catalog."C",
    at double precision NOT NULL,
    agent character varying NOT NULL COLLATE pg_catalog."C",
    auth character varying NOT NULL COLLATE pg_catalog."C",
    session character varying NOT NULL COLLATE pg_catalog."C",
    project character varying NOT NULL COLLATE pg_catalog."C",
    kind character varying NOT NULL COLLATE pg_catalog."C",
    failed boolean,
    files character varying NOT NULL COLLATE pg_catalog."C",
    branch character varying NOT NULL COLLATE pg_catalog."C",
    commit character varying NOT NULL COLLATE pg_catalog."C",
    text character varying NOT NULL COLLATE pg_catalog."C",
    command character varying NOT NULL COLLATE pg_catalog."C",
    output character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.events ALTER COLUMN mark SET STATISTICS 0;
ALTER TABLE ONLY public.events ALTER COLUMN files SET STATISTICS 0;
ALTER TABLE ONLY public.events ALTER COLUMN branch SET STATISTICS 0;
ALTER TABLE ONLY public.events ALTER COLUMN text SET STATISTICS 0;
ALTER TABLE ONLY public.events ALTER COLUMN command SET STATISTICS 0;
ALTER TABLE ONLY public.events ALTER COLUMN output SET STATISTICS 0;
CREATE SEQUENCE public.events_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.events_seq_seq OWNED BY public.events.seq;
CREATE TABLE public.facets (
    key bigint NOT NULL,
    kind character varying NOT NULL COLLATE pg_catalog."C",
    value character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.facets ALTER COLUMN value SET STATISTICS 0;
CREATE TABLE public.flags (
    name character varying NOT NULL COLLATE pg_catalog."C",
    value character varying NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.folders (
    path character varying NOT NULL COLLATE pg_catalog."C",
    project character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.folders REPLICA IDENTITY FULL;
CREATE TABLE public.grants (
    agent character varying NOT NULL COLLATE pg_catalog."C",
    project character varying NOT NULL COLLATE pg_catalog."C",
    domain character varying NOT NULL COLLATE pg_catalog."C",
    level character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.grants REPLICA IDENTITY FULL;
CREATE TABLE public.holdings (
    entry bigint NOT NULL,
    file bigint NOT NULL,
    has_text boolean NOT NULL
);
CREATE TABLE public.injections (
    agent character varying NOT NULL COLLATE pg_catalog."C",
    session character varying NOT NULL COLLATE pg_catalog."C",
    item character varying NOT NULL COLLATE pg_catalog."C",
    at double precision NOT NULL
);
ALTER TABLE ONLY public.injections REPLICA IDENTITY FULL;
CREATE TABLE public.keywords (
    key bigint NOT NULL,
    terms text[] NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.keywords ALTER COLUMN terms SET STATISTICS 0;
CREATE TABLE public.links (
    key bigint NOT NULL,
    target character varying NOT NULL COLLATE pg_catalog."C",
    relation character varying NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.local_flags (
    name character varying NOT NULL COLLATE pg_catalog."C",
    value character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.local_flags ALTER COLUMN value SET STATISTICS 0;
CREATE TABLE public.local_version (
    version_num character varying(32) NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.memories (
    key bigint NOT NULL,
    id character varying NOT NULL COLLATE pg_catalog."C",
    type character varying NOT NULL COLLATE pg_catalog."C",
    project character varying NOT NULL COLLATE pg_catalog."C",
    domain character varying NOT NULL COLLATE pg_catalog."C",
    entity character varying NOT NULL COLLATE pg_catalog."C",
    agent character varying NOT NULL COLLATE pg_catalog."C",
    creator character varying NOT NULL COLLATE pg_catalog."C",
    private boolean NOT NULL,
    held boolean NOT NULL,
    forgotten boolean NOT NULL,
    conflicted boolean NOT NULL,
    permanence character varying NOT NULL COLLATE pg_catalog."C",
    confidence double precision NOT NULL,
    decay double precision NOT NULL,
    touched_at bigint NOT NULL,
    usefulness bigint NOT NULL,
    created_at double precision NOT NULL,
    updated_at double precision NOT NULL,
    valid_from double precision NOT NULL,
    valid_to double precision,
    expires_at double precision,
    session character varying NOT NULL COLLATE pg_catalog."C",
    length bigint NOT NULL,
    digest character varying NOT NULL COLLATE pg_catalog."C",
    identity character varying NOT NULL COLLATE pg_catalog."C",
    model character varying NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL
);
ALTER TABLE ONLY public.memories ALTER COLUMN entity SET STATISTICS 0;
ALTER TABLE ONLY public.memories ALTER COLUMN session SET STATISTICS 0;
ALTER TABLE ONLY public.memories ALTER COLUMN digest SET STATISTICS 0;
ALTER TABLE ONLY public.memories ALTER COLUMN identity SET STATISTICS 0;
CREATE SEQUENCE public.memories_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.memories_key_seq OWNED BY public.memories.key;
CREATE TABLE public.passages (
    id bigint NOT NULL,
    key bigint NOT NULL,
    vector public.vector NOT NULL,
    tokens bytea NOT NULL
);
ALTER TABLE ONLY public.passages ALTER COLUMN vector SET STATISTICS 0;
ALTER TABLE ONLY public.passages ALTER COLUMN tokens SET STATISTICS 0;
CREATE SEQUENCE public.passages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.passages_id_seq OWNED BY public.passages.id;
CREATE TABLE public.proposals (
    id character varying NOT NULL COLLATE pg_catalog."C",
    at double precision NOT NULL,
    agent character varying NOT NULL COLLATE pg_catalog."C",
    operation character varying NOT NULL COLLATE pg_catalog."C",
    entries character varying NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.proposals ALTER COLUMN entries SET STATISTICS 0;
CREATE TABLE public.revisions (
    id bigint NOT NULL,
    latest bigint NOT NULL,
    removal bigint NOT NULL
);
CREATE TABLE public.rivals (
    key bigint NOT NULL,
    project character varying NOT NULL COLLATE pg_catalog."C",
    domain character varying NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.shared_version (
    version_num character varying(32) NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.sync_files (
    id bigint NOT NULL,
    name character varying NOT NULL COLLATE pg_catalog."C",
    size bigint NOT NULL,
    modified bigint NOT NULL,
    key_id character varying NOT NULL COLLATE pg_catalog."C",
    entries bigint NOT NULL,
    retired boolean NOT NULL
);
CREATE SEQUENCE public.sync_files_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sync_files_id_seq OWNED BY public.sync_files.id;
CREATE TABLE public.tokens (
    id character varying NOT NULL COLLATE pg_catalog."C",
    hash character varying NOT NULL COLLATE pg_catalog."C",
    agent character varying NOT NULL COLLATE pg_catalog."C",
    created_at double precision NOT NULL,
    expires_at double precision
);
ALTER TABLE ONLY public.activity ALTER COLUMN seq SET DEFAULT nextval('public.activity_seq_seq'::regclass);
ALTER TABLE ONLY public.entries ALTER COLUMN seq SET DEFAULT nextval('public.entries_seq_seq'::regclass);
ALTER TABLE ONLY public.events ALTER COLUMN seq SET DEFAULT nextval('public.events_seq_seq'::regclass);
ALTER TABLE ONLY public.memories ALTER COLUMN key SET DEFAULT nextval('public.memories_key_seq'::regclass);
ALTER TABLE ONLY public.passages ALTER COLUMN id SET DEFAULT nextval('public.passages_id_seq'::regclass);
ALTER TABLE ONLY public.sync_files ALTER COLUMN id SET DEFAULT nextval('public.sync_files_id_seq'::regclass);
INSERT INTO public.activity VALUES (1, 1798542619.3195126, 'owner', 'cli', 'read', 'list', '1c1e3d89b4e35f2a86729bee16f9e5cc', '');
INSERT INTO public.activity VALUES (2, 1798542620.188377, 'codex', 'stdio', 'read', 'remember', '06195abd85993137a2db86404189b025', '');
INSERT INTO public.activity VALUES (3, 1798542622.329205, 'owner', 'cli', 'granted', 'ui.link', '', 'a link to the dashboard');
INSERT INTO public.activity VALUES (4, 1798542622.341827, 'owner', 'cli', 'granted', 'ui.link', '', 'a link to the dashboard');
INSERT INTO public.activity VALUES (5, 1798542622.509695, 'owner', 'cli', 'synced', 'sync.join', '', 'joined');
INSERT INTO public.activity VALUES (6, 1798542622.5108113, 'owner', 'cli', 'synced', 'sync.join', '', '0 entries merged, 19 published');
INSERT INTO public.activity VALUES (7, 1798542622.635917, 'owner', 'cli', 'read', 'list', '914535f9df7dfe5237904986710425b9 149de01ad4ae28eb08b952a415436daf 0c0a2482f40d9d8a1b5ecba62a5ef22d', '');
INSERT INTO public.agents VALUES ('codex', 'launch', 'stdio', 1798542619.0822542);
INSERT INTO public.agents VALUES ('cursor', 'launch', 'stdio', 1798542620.4909296);
INSERT INTO public.agents VALUES ('gemini', 'launch', 'stdio', 1798542620.711404);
INSERT INTO public.documents VALUES (3, 'we use sqlite sq lite for the job queue', 'We use SQLite for the job queue', '{"id":"0c0a2482f40d9d8a1b5ecba62a5ef22d","revisions":[{"id":"19e2fd39b2537df25e2740dea2f369cc","by":{"agent":"codex","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-29T11:10:20.058841+00:00","body":{"content":"We use SQLite for the job queue","project":"name:shop","domain":"general","source":"observed","permanence":"active","session":"folded"}}],"writer":{"agent":"codex","device":"laptop","channel":"stdio","auth":"launch"},"creator":"codex","identity":"47c0743bd74f2ae5c648f4c99d9f5f39","created_at":1798542620.058841,"updated_at":1798542620.058841,"forgotten":false,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.75,"decay":0.02,"touched_at":1798542620.058841,"usefulness":0,"flagged":false,"superseded_by":null,"valid_to":null,"links":[]}');
INSERT INTO public.documents VALUES (2, 'use sqlite sq lite for the job queue redi would be a second servic to run', 'Use SQLite for the job queue. Redis would be a second service to run.', '{"id":"06195abd85993137a2db86404189b025","revisions":[{"id":"b0fe54f30f9cb0b9c85099deff14a507","by":{"agent":"codex","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-29T11:10:19.957136+00:00","body":{"content":"Use SQLite for the job queue. Redis would be a second service to run.","type":"decision","project":"name:shop","domain":"general","source":"observed","permanence":"active","created_at":"2026-12-29T11:10:19.829815+00:00","session":"folded","ref":"","origin":"a captured session"}}],"writer":{"agent":"codex","device":"laptop","channel":"stdio","auth":"launch"},"creator":"codex","identity":"1b172c7dda045047e8276587a88e9406","created_at":1798542619.829815,"updated_at":1798542619.829815,"forgotten":false,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.75,"decay":0.02,"touched_at":1798542619.829815,"usefulness":0,"flagged":false,"superseded_by":"0c0a2482f40d9d8a1b5ecba62a5ef22d","valid_to":1798542620.259991,"links":[]}');
INSERT INTO public.documents VALUES (4, 'alway squash commit', 'Always squash commits.', '{"id":"e4e264c0fd114d565e3a11428875ee9c","revisions":[{"id":"e909415886cf97e060cecbe177cb8365","by":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-29T11:10:20.554363+00:00","body":{"content":"Always squash commits.","type":"guideline","project":"name:shop","domain":"general","source":"stated","permanence":"active","created_at":"2026-12-29T11:10:20.403065+00:00","session":"one","origin":"a captured session"}}],"writer":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"creator":"cursor","identity":"d53f59fda95a7d9eb9fc1bf847783df5","created_at":1798542620.403065,"updated_at":1798542620.403065,"forgotten":true,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.9,"decay":0.02,"touched_at":1798542620.403065,"usefulness":0,"flagged":false,"superseded_by":null,"valid_to":null,"links":[]}');
INSERT INTO public.documents VALUES (5, 'alway sign tag', 'Always sign tags.', '{"id":"149de01ad4ae28eb08b952a415436daf","revisions":[{"id":"5f3dbbc3f021a8c24a61f640d4263801","by":{"agent":"gemini","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-29T11:10:20.757478+00:00","body":{"content":"Always sign tags.","type":"guideline","project":"name:shop","domain":"general","source":"stated","permanence":"active","created_at":"2026-12-29T11:10:20.662888+00:00","session":"one","origin":"a captured session"}}],"writer":{"agent":"gemini","device":"laptop","channel":"stdio","auth":"launch"},"creator":"gemini","identity":"a1b004d2e3cf79ecbcfebd0135c33984","created_at":1798542620.662888,"updated_at":1798542620.662888,"forgotten":false,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.9,"decay":0.02,"touched_at":1798542620.662888,"usefulness":0,"flagged":false,"superseded_by":null,"valid_to":null,"links":[]}');
INSERT INTO public.documents VALUES (6, 'the folder has no git', 'The folder has no git', '{"id":"914535f9df7dfe5237904986710425b9","revisions":[{"id":"1c4baa5db4099e4173ae7262d6a46d6c","by":{"agent":"codex","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-29T11:10:22.537114+00:00","body":{"content":"The folder has no git","project":"folder:064fac00b4c741437e109e6053637579","domain":"general","source":"observed","permanence":"active"}}],"writer":{"agent":"codex","device":"laptop","channel":"stdio","auth":"launch"},"creator":"codex","identity":"fbfa7c6b4bdfde64d9153e592bf3deb4","created_at":1798542622.537114,"updated_at":1798542622.537114,"forgotten":false,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.75,"decay":0.02,"touched_at":1798542622.537114,"usefulness":0,"flagged":false,"superseded_by":null,"valid_to":null,"links":[]}');
INSERT INTO public.entries VALUES (1, 'b8a17284f1cad8bbd36a315a94474c89', 'cd5954ea0e09af92acba091f47a9ba9b', 'project', 'codex', 1798542619.127378, NULL, '{"at":"2026-12-29T11:10:19.127378+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"b8a17284f1cad8bbd36a315a94474c89","parents":[],"slot":"project","subject":"cd5954ea0e09af92acba091f47a9ba9b"}', '{"keys":["name:shop"],"name":"shop","root":""}', false);
INSERT INTO public.entries VALUES (2, 'd5344e287900b7237193336fc0812bcb', '1c1e3d89b4e35f2a86729bee16f9e5cc', 'content', 'codex', 1798542619.126327, NULL, '{"at":"2026-12-29T11:10:19.126327+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"d5344e287900b7237193336fc0812bcb","parents":[],"slot":"content","subject":"1c1e3d89b4e35f2a86729bee16f9e5cc"}', NULL, false);
INSERT INTO public.entries VALUES (3, '4463179470652bd05d64af0e42a42781', '1c1e3d89b4e35f2a86729bee16f9e5cc', 'evidence', 'codex', 1798542619.127027, NULL, '{"at":"2026-12-29T11:10:19.127027+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"4463179470652bd05d64af0e42a42781","parents":[],"slot":"evidence","subject":"1c1e3d89b4e35f2a86729bee16f9e5cc"}', NULL, false);
INSERT INTO public.entries VALUES (4, 'b6adab0c892dbf5c0f2687ad265aafcc', '1c1e3d89b4e35f2a86729bee16f9e5cc', 'erase', 'owner', 1798542619.404589, NULL, '{"at":"2026-12-29T11:10:19.404589+00:00","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"b6adab0c892dbf5c0f2687ad265aafcc","parents":[],"slot":"erase","subject":"1c1e3d89b4e35f2a86729bee16f9e5cc"}', NULL, false);
INSERT INTO public.entries VALUES (5, 'b0fe54f30f9cb0b9c85099deff14a507', '06195abd85993137a2db86404189b025', 'content', 'codex', 1798542619.957136, NULL, '{"at":"2026-12-29T11:10:19.957136+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"b0fe54f30f9cb0b9c85099deff14a507","parents":[],"slot":"content","subject":"06195abd85993137a2db86404189b025"}', '{"content":"Use SQLite for the job queue. Redis would be a second service to run.","created_at":"2026-12-29T11:10:19.829815+00:00","domain":"general","origin":"a captured session","permanence":"active","project":"name:shop","ref":"","session":"folded","source":"observed","type":"decision"}', false);
INSERT INTO public.entries VALUES (6, '29b19b7eadf57403dedd1f7af8a437c1', '06195abd85993137a2db86404189b025', 'evidence', 'codex', 1798542619.957651, NULL, '{"at":"2026-12-29T11:10:19.957651+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"29b19b7eadf57403dedd1f7af8a437c1","parents":[],"slot":"evidence","subject":"06195abd85993137a2db86404189b025"}', '{"at":"2026-12-29T11:10:19.829815+00:00","event":"13840261a0abcb5d6b757ea4b9cf3f85","excerpt":"Use SQLite for the job queue\nRedis would be a second service to run.","kind":"commit","session":"folded"}', false);
INSERT INTO public.entries VALUES (7, '19e2fd39b2537df25e2740dea2f369cc', '0c0a2482f40d9d8a1b5ecba62a5ef22d', 'content', 'codex', 1798542620.058841, NULL, '{"at":"2026-12-29T11:10:20.058841+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"19e2fd39b2537df25e2740dea2f369cc","parents":[],"slot":"content","subject":"0c0a2482f40d9d8a1b5ecba62a5ef22d"}', '{"content":"We use SQLite for the job queue","domain":"general","permanence":"active","project":"name:shop","session":"folded","source":"observed"}', false);
INSERT INTO public.entries VALUES (8, 'a5702abe1aff7ec0628e22f6e19bbcae', '0c0a2482f40d9d8a1b5ecba62a5ef22d', 'evidence', 'codex', 1798542620.312368, NULL, '{"at":"2026-12-29T11:10:20.312368+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"a5702abe1aff7ec0628e22f6e19bbcae","parents":[],"slot":"evidence","subject":"0c0a2482f40d9d8a1b5ecba62a5ef22d"}', '{"agent":"codex","at":"2026-12-29T11:10:19.829815+00:00","event":"13840261a0abcb5d6b757ea4b9cf3f85","excerpt":"Use SQLite for the job queue\nRedis would be a second service to run.","kind":"commit","session":"folded"}', false);
INSERT INTO public.entries VALUES (9, '1f4c13f85f38bb44d97d1ca88c2fd8ad', '06195abd85993137a2db86404189b025', 'validity', 'codex', 1798542620.322362, NULL, '{"at":"2026-12-29T11:10:20.322362+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"1f4c13f85f38bb44d97d1ca88c2fd8ad","parents":[],"slot":"validity","subject":"06195abd85993137a2db86404189b025"}', '{"superseded_by":"0c0a2482f40d9d8a1b5ecba62a5ef22d","valid_to":"2026-12-29T11:10:20.259991+00:00"}', false);
INSERT INTO public.entries VALUES (10, 'e909415886cf97e060cecbe177cb8365', 'e4e264c0fd114d565e3a11428875ee9c', 'content', 'cursor', 1798542620.554363, NULL, '{"at":"2026-12-29T11:10:20.554363+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"e909415886cf97e060cecbe177cb8365","parents":[],"slot":"content","subject":"e4e264c0fd114d565e3a11428875ee9c"}', '{"content":"Always squash commits.","created_at":"2026-12-29T11:10:20.403065+00:00","domain":"general","origin":"a captured session","permanence":"active","project":"name:shop","session":"one","source":"stated","type":"guideline"}', false);
INSERT INTO public.entries VALUES (11, 'd0f19c9fa88d741cdfdce577ccbe6034', 'e4e264c0fd114d565e3a11428875ee9c', 'evidence', 'cursor', 1798542620.55527, NULL, '{"at":"2026-12-29T11:10:20.555270+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"d0f19c9fa88d741cdfdce577ccbe6034","parents":[],"slot":"evidence","subject":"e4e264c0fd114d565e3a11428875ee9c"}', '{"at":"2026-12-29T11:10:20.403065+00:00","event":"cf817608bc96192b840209bbee8b5858","excerpt":"Always squash commits.","kind":"prompt","session":"one"}', false);
INSERT INTO public.entries VALUES (12, '5f3dbbc3f021a8c24a61f640d4263801', '149de01ad4ae28eb08b952a415436daf', 'content', 'gemini', 1798542620.757478, NULL, '{"at":"2026-12-29T11:10:20.757478+00:00","by":{"agent":"gemini","auth":"launch","channel":"stdio","device":"laptop"},"id":"5f3dbbc3f021a8c24a61f640d4263801","parents":[],"slot":"content","subject":"149de01ad4ae28eb08b952a415436daf"}', '{"content":"Always sign tags.","created_at":"2026-12-29T11:10:20.662888+00:00","domain":"general","origin":"a captured session","permanence":"active","project":"name:shop","session":"one","source":"stated","type":"guideline"}', false);
INSERT INTO public.entries VALUES (13, 'ceb63b536f87d2241f0e5feae4f25402', '149de01ad4ae28eb08b952a415436daf', 'evidence', 'gemini', 1798542620.758141, NULL, '{"at":"2026-12-29T11:10:20.758141+00:00","by":{"agent":"gemini","auth":"launch","channel":"stdio","device":"laptop"},"id":"ceb63b536f87d2241f0e5feae4f25402","parents":[],"slot":"evidence","subject":"149de01ad4ae28eb08b952a415436daf"}', '{"at":"2026-12-29T11:10:20.662888+00:00","event":"3acc33ce47961b64d7efeac3a26c54b4","excerpt":"Always sign tags.","kind":"prompt","session":"one"}', false);
INSERT INTO public.entries VALUES (14, '46a6ed964813fcdca41637851f23ccf7', 'e4e264c0fd114d565e3a11428875ee9c', 'evidence', 'owner', 1798542620.870862, '6e0eadca4277a0213d3cd4f1e5745985', '{"at":"2026-12-29T11:10:20.870862+00:00","batch":"6e0eadca4277a0213d3cd4f1e5745985","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"46a6ed964813fcdca41637851f23ccf7","parents":["d0f19c9fa88d741cdfdce577ccbe6034"],"slot":"evidence","subject":"e4e264c0fd114d565e3a11428875ee9c"}', '{}', false);
INSERT INTO public.entries VALUES (15, 'ea6eeea027c8724dc7f2006ccf4ad9db', 'e4e264c0fd114d565e3a11428875ee9c', 'state', 'owner', 1798542620.873158, '6e0eadca4277a0213d3cd4f1e5745985', '{"at":"2026-12-29T11:10:20.873158+00:00","batch":"6e0eadca4277a0213d3cd4f1e5745985","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"ea6eeea027c8724dc7f2006ccf4ad9db","parents":[],"slot":"state","subject":"e4e264c0fd114d565e3a11428875ee9c"}', '{"forgotten":true,"reason":"reverted","saw":["e909415886cf97e060cecbe177cb8365"]}', false);
INSERT INTO public.entries VALUES (16, '2ae70f13fe6d21f4ec7d4183befddc00', '149de01ad4ae28eb08b952a415436daf', 'evidence', 'owner', 1798542620.963335, '87a174e4e89d201613effe3828709381', '{"at":"2026-12-29T11:10:20.963335+00:00","batch":"87a174e4e89d201613effe3828709381","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"2ae70f13fe6d21f4ec7d4183befddc00","parents":["ceb63b536f87d2241f0e5feae4f25402"],"slot":"evidence","subject":"149de01ad4ae28eb08b952a415436daf"}', '{}', false);
INSERT INTO public.entries VALUES (17, '5d0b0638d22c824b5396d0b7af03ca0f', '149de01ad4ae28eb08b952a415436daf', 'state', 'owner', 1798542620.964844, '87a174e4e89d201613effe3828709381', '{"at":"2026-12-29T11:10:20.964844+00:00","batch":"87a174e4e89d201613effe3828709381","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"5d0b0638d22c824b5396d0b7af03ca0f","parents":[],"slot":"state","subject":"149de01ad4ae28eb08b952a415436daf"}', '{"forgotten":true,"reason":"reverted","saw":["5f3dbbc3f021a8c24a61f640d4263801"]}', false);
INSERT INTO public.entries VALUES (18, '4b7c06afd409684f3926bd2fa6195137', '149de01ad4ae28eb08b952a415436daf', 'evidence', 'owner', 1798542621.023381, '7065aa82dab65f17534de210b143a0c8', '{"at":"2026-12-29T11:10:21.023381+00:00","batch":"7065aa82dab65f17534de210b143a0c8","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"4b7c06afd409684f3926bd2fa6195137","parents":["2ae70f13fe6d21f4ec7d4183befddc00"],"slot":"evidence","subject":"149de01ad4ae28eb08b952a415436daf"}', '{"at":"2026-12-29T11:10:20.662888+00:00","event":"3acc33ce47961b64d7efeac3a26c54b4","excerpt":"Always sign tags.","kind":"prompt","session":"one"}', false);
INSERT INTO public.entries VALUES (19, 'cb7547c196b33ea9613a9759653d21d5', '149de01ad4ae28eb08b952a415436daf', 'state', 'owner', 1798542621.030379, '7065aa82dab65f17534de210b143a0c8', '{"at":"2026-12-29T11:10:21.030379+00:00","batch":"7065aa82dab65f17534de210b143a0c8","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"cb7547c196b33ea9613a9759653d21d5","parents":["5d0b0638d22c824b5396d0b7af03ca0f"],"slot":"state","subject":"149de01ad4ae28eb08b952a415436daf"}', '{"forgotten":false,"reason":"reverted","saw":["5f3dbbc3f021a8c24a61f640d4263801"]}', false);
INSERT INTO public.entries VALUES (20, '9dd339b51a743b5fb0db38bd911035e6', '0d2a5e64ffd6d10cac6d91b192a02217', 'project', 'codex', 1798542622.537438, NULL, '{"at":"2026-12-29T11:10:22.537438+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"9dd339b51a743b5fb0db38bd911035e6","parents":[],"slot":"project","subject":"0d2a5e64ffd6d10cac6d91b192a02217"}', '{"keys":["folder:064fac00b4c741437e109e6053637579"],"name":"plain","root":""}', false);
INSERT INTO public.entries VALUES (21, '1c4baa5db4099e4173ae7262d6a46d6c', '914535f9df7dfe5237904986710425b9', 'content', 'codex', 1798542622.537114, NULL, '{"at":"2026-12-29T11:10:22.537114+00:00","by":{"agent":"codex","auth":"launch","channel":"stdio","device":"laptop"},"id":"1c4baa5db4099e4173ae7262d6a46d6c","parents":[],"slot":"content","subject":"914535f9df7dfe5237904986710425b9"}', '{"content":"The folder has no git","domain":"general","permanence":"active","project":"folder:064fac00b4c741437e109e6053637579","source":"observed"}', false);
INSERT INTO public.events VALUES (2, '13840261a0abcb5d6b757ea4b9cf3f85', '7fb0ac3128e7a5056ac2ef07d6989bf8', 1798542619.8298151, 'codex', 'launch', 'folded', 'name:shop', 'commit', NULL, '[]', '', '', 'Use SQLite for the job queue
Redis would be a second service to run.', '', '');
INSERT INTO public.events VALUES (3, 'cf817608bc96192b840209bbee8b5858', 'b3361c4d6aa9866dbabc9336ae5447ab', 1798542620.4030647, 'cursor', 'launch', 'one', 'name:shop', 'prompt', NULL, '[]', '', '', 'Always squash commits.', '', '');
INSERT INTO public.events VALUES (4, '3acc33ce47961b64d7efeac3a26c54b4', '126073a3953c9a0d14c2cda23387b47c', 1798542620.662888, 'gemini', 'launch', 'one', 'name:shop', 'prompt', NULL, '[]', '', '', 'Always sign tags.', '', '');
INSERT INTO public.events VALUES (5, '997eb6eab44e8befc8c0e8ed1164e5ee', 'e349153a6535fae9a74d8b959af984f1', 1798542621.0814703, 'codex', 'launch', 'consulted', 'name:shop', 'prompt', NULL, '[]', '', '', 'btw the invoices are rendered by Gotenberg, which runs beside the API', '', '');
INSERT INTO public.events VALUES (6, '5111d6622c2355357b00d333e93dce6e', '86debca8d97ac12e06f0fcd10cf0e14b', 1798542621.0910594, 'codex', 'launch', 'consulted', 'name:shop', 'prompt', NULL, '[]', '', '', 'the reports are mailed by Postmark, which has a sandbox', '', '');
INSERT INTO public.events VALUES (7, '2579b7cf54de4f9cac4e3669fa475677', '31703c926c621bd417a4f7a807b162d8', 1798542621.9773028, 'codex', 'launch', 'second', 'name:shop', 'prompt', NULL, '[]', '', '', 'the second queue is drained by Sidekiq, which runs beside the API', '', '');
INSERT INTO public.events VALUES (8, 'd41c92b589b08706ff4d975631119a36', '95b3fa60edaf686ada65e1714b43aef9', 1798542622.2022595, 'codex', 'launch', 'first', 'name:shop', 'prompt', NULL, '[]', '', '', 'the first queue is drained by Sidekiq, which runs beside the API', '', '');
INSERT INTO public.events VALUES (9, '244f3218b82dcbe8a1d28e5ec6792eed', 'b71c1820dd2cbae29dac880fc3bb3b56', 1798542622.2500646, 'codex', 'launch', 'second', 'name:shop', 'prompt', NULL, '[]', '', '', 'the second queue is drained by Sidekiq, which runs beside the API', '', '');
INSERT INTO public.events VALUES (10, '145995f6afd2725cdc1b528390a4e83d', 'eb1abf1c1d8a241cbcb661d65012cd5a', 1798542622.3179743, 'codex', 'launch', 'unread', 'name:shop', 'prompt', NULL, '[]', '', '', 'Never force-push to main.', '', '');
INSERT INTO public.flags VALUES ('derived', '1');
INSERT INTO public.flags VALUES ('published', 'e3b0c44298fc1c149afbf4c8996fb924:19');
INSERT INTO public.folders VALUES ('/tmp/hub-sample/plain', 'folder:064fac00b4c741437e109e6053637579');
INSERT INTO public.holdings VALUES (1, 1, true);
INSERT INTO public.holdings VALUES (2, 1, false);
INSERT INTO public.holdings VALUES (3, 1, false);
INSERT INTO public.holdings VALUES (4, 1, false);
INSERT INTO public.holdings VALUES (5, 1, true);
INSERT INTO public.holdings VALUES (6, 1, true);
INSERT INTO public.holdings VALUES (7, 1, true);
INSERT INTO public.holdings VALUES (8, 1, true);
INSERT INTO public.holdings VALUES (9, 1, true);
INSERT INTO public.holdings VALUES (10, 1, true);
INSERT INTO public.holdings VALUES (11, 1, true);
INSERT INTO public.holdings VALUES (12, 1, true);
INSERT INTO public.holdings VALUES (13, 1, true);
INSERT INTO public.holdings VALUES (14, 1, false);
INSERT INTO public.holdings VALUES (15, 1, true);
INSERT INTO public.holdings VALUES (16, 1, false);
INSERT INTO public.holdings VALUES (17, 1, true);
INSERT INTO public.holdings VALUES (18, 1, true);
INSERT INTO public.holdings VALUES (19, 1, true);
INSERT INTO public.injections VALUES ('codex', 'one', 'given', 1798542622.5894883);
INSERT INTO public.keywords VALUES (3, '{use,queue,lite,for,we,sqlite,the,job,sq}');
INSERT INTO public.keywords VALUES (2, '{use,queue,lite,for,a,sqlite,servic,second,the,redi,job,run,be,sq,would,to}');
INSERT INTO public.keywords VALUES (4, '{commit,squash,alway}');
INSERT INTO public.keywords VALUES (5, '{tag,sign,alway}');
INSERT INTO public.keywords VALUES (6, '{has,the,folder,no,git}');
INSERT INTO public.local_flags VALUES ('database.id', '63777cc59f97a155086ee3fbf6a39704');
INSERT INTO public.local_flags VALUES ('database.settings', '{"capture.days":14,"capture.enabled":true,"capture.exclude":[],"capture.max_events":20000,"permissions.local":"read-write","permissions.token":"read-only","scrub.actions":{},"scrub.allow":[],"scrub.preset":"default","scrub/":{},"search.model":"none","sync.keep_out":[]}');
INSERT INTO public.local_flags VALUES ('salt', '90126efdebf5d5227a2b3ca56c9a78d9');
INSERT INTO public.local_flags VALUES ('captured:1bdf8413f9694fd68ff755cc5f2f2d71', '1798542618.9733565');
INSERT INTO public.local_flags VALUES ('promoted:3de239fc5ec9ad9098e2a2c4efcf021c', '1');
INSERT INTO public.local_flags VALUES ('captured:1cfd90b70dc67417ef921c686c969ba8', '1798542619.8298151');
INSERT INTO public.local_flags VALUES ('promoted:cf1b53853d020bbf30c52de640b78464', '1');
INSERT INTO public.local_flags VALUES ('folded:0c0a2482f40d9d8a1b5ecba62a5ef22d', '1');
INSERT INTO public.local_flags VALUES ('captured:d38e74e0b4b6b616638a4fed2d50ad27', '1798542620.4030647');
INSERT INTO public.local_flags VALUES ('promoted:26eadc060875505d9327237cc1efe068', '1');
INSERT INTO public.local_flags VALUES ('captured:0d0e7b3c677b8cc62908aa1db3097780', '1798542620.662888');
INSERT INTO public.local_flags VALUES ('promoted:acf0a56da84884e352c9968167226b3c', '1');
INSERT INTO public.local_flags VALUES ('consulted:5fecefadb50104554c7f3bf48de91e60', '5111d6622c23 997eb6eab44e');
INSERT INTO public.local_flags VALUES ('distil.allowance', '{"calls":1,"day":"2026-12-29","settings":"cdce65dfcccb9071ae441c978746d196","trouble":{"count":1,"hint":"Put the key alone in a file, and name it in `key_file` under [distil].","problem":"There is no API key in the variable HUB_SAMPLE_KEY of the hub.","until":1798542682.178567}}');
INSERT INTO public.local_flags VALUES ('distil.llm', '[{"caller":{"agent":"codex","auth":"launch","channel":"stdio","checkout":null,"directory":"","project":"shop","session":"first"},"key":"30b92ab4a3da21520c42637199fd5fcd","stamp":"29a4ddd84fd930193da1cd585b651dba"},{"caller":{"agent":"codex","auth":"launch","channel":"stdio","checkout":null,"directory":"","project":"shop","session":"second"},"key":"868d5d00b581cd2f904de2b5e6208bb4","stamp":"f2e69b37c77e42166241c046d44f5698"}]');
INSERT INTO public.local_flags VALUES ('distil.rules', '[{"caller":{"agent":"codex","auth":"launch","channel":"stdio","checkout":null,"directory":"","project":"shop","session":"unread"},"key":"b0d581f399b51e646158671504195bef","stamp":"461006288318d6457f1242c02e98e1d7"}]');
INSERT INTO public.local_flags VALUES ('dashboard.passes', '{"2cbf9055791ff773d1aab172681983c28c1375ff231db1408fea326bcf7234a6":{"from":1798542622.3313487,"until":1798542922.3313487},"8609aa52df29c5598ae615bf0a1bf80c848f03c5bd914ff0c36daef49b52fef7":{"from":1798542622.343745,"key":"7db54d65c080cdf503345ef04e0d789f353daf3707fc466483a7ede360a9e6bd","until":1799147422.343745}}');
INSERT INTO public.local_flags VALUES ('secret.sync', '@CODE@');
INSERT INTO public.local_flags VALUES ('sync.pairing', '{"folder":"/tmp/hub-sample/sync","peers":[],"former_keys":[]}');
INSERT INTO public.local_flags VALUES ('sync.outcome', '{"errors":["Cannot read the sync folder /tmp/hub-sample/sync: No such file or directory. Mount it, or wait for it to arrive. If it has moved or was emptied, run `hub sync init FOLDER`."],"problems":[]}');
INSERT INTO public.local_version VALUES ('0002');
INSERT INTO public.memories VALUES (2, '06195abd85993137a2db86404189b025', 'decision', 'name:shop', 'general', '', 'codex', 'codex', false, false, false, false, 'active', 0.75, 0.02, 1798542619, 0, 1798542619.829815, 1798542619.829815, 1798542619.829815, 1798542620.259991, NULL, 'folded', 16, '18fca5f8163f38d2ca504356ebdabd83', '1b172c7dda045047e8276587a88e9406', '', 5);
INSERT INTO public.memories VALUES (3, '0c0a2482f40d9d8a1b5ecba62a5ef22d', 'fact', 'name:shop', 'general', '', 'codex', 'codex', false, false, false, false, 'active', 0.75, 0.02, 1798542620, 0, 1798542620.058841, 1798542620.058841, 1798542620.058841, NULL, NULL, 'folded', 9, 'faaa04972a7194f306f17d21b801eab4', '47c0743bd74f2ae5c648f4c99d9f5f39', '', 5);
INSERT INTO public.memories VALUES (4, 'e4e264c0fd114d565e3a11428875ee9c', 'guideline', 'name:shop', 'general', '', 'cursor', 'cursor', false, false, true, false, 'active', 0.9, 0.02, 1798542620, 0, 1798542620.403065, 1798542620.403065, 1798542620.403065, NULL, NULL, 'one', 3, '5bd842806688beadaa7f74d29143443c', 'd53f59fda95a7d9eb9fc1bf847783df5', '', 8);
INSERT INTO public.memories VALUES (5, '149de01ad4ae28eb08b952a415436daf', 'guideline', 'name:shop', 'general', '', 'gemini', 'gemini', false, false, false, false, 'active', 0.9, 0.02, 1798542620, 0, 1798542620.662888, 1798542620.662888, 1798542620.662888, NULL, NULL, 'one', 3, '388622de41e1c90dd192fc4833de2e73', 'a1b004d2e3cf79ecbcfebd0135c33984', '', 10);
INSERT INTO public.memories VALUES (6, '914535f9df7dfe5237904986710425b9', 'fact', 'folder:064fac00b4c741437e109e6053637579', 'general', '', 'codex', 'codex', false, false, false, false, 'active', 0.75, 0.02, 1798542622, 0, 1798542622.537114, 1798542622.537114, 1798542622.537114, NULL, NULL, '', 5, '35bceaa5008f2364c85d711213321823', 'fbfa7c6b4bdfde64d9153e592bf3deb4', '', 11);
INSERT INTO public.revisions VALUES (1, 11, 2);
INSERT INTO public.shared_version VALUES ('0003');
INSERT INTO public.sync_files VALUES (1, '0b0f68cdd6f6e74d12164e512c7a3d85.hubsync', 1658, 1798542622470002801, 'e1817f38cde82f86', 19, false);
SELECT pg_catalog.setval('public.activity_seq_seq', 7, true);
SELECT pg_catalog.setval('public.entries_seq_seq', 21, true);
SELECT pg_catalog.setval('public.events_seq_seq', 10, true);
SELECT pg_catalog.setval('public.memories_key_seq', 6, true);
SELECT pg_catalog.setval('public.passages_id_seq', 1, false);
SELECT pg_catalog.setval('public.sync_files_id_seq', 1, true);
ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (name, auth);
ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.facets
    ADD CONSTRAINT facets_pkey PRIMARY KEY (key, kind, value);
ALTER TABLE ONLY public.flags
    ADD CONSTRAINT flags_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.holdings
    ADD CONSTRAINT holdings_pkey PRIMARY KEY (entry, file);
ALTER TABLE ONLY public.keywords
    ADD CONSTRAINT keywords_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (key, target, relation);
ALTER TABLE ONLY public.local_flags
    ADD CONSTRAINT local_flags_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.local_version
    ADD CONSTRAINT local_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.memories
    ADD CONSTRAINT memories_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.passages
    ADD CONSTRAINT passages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.proposals
    ADD CONSTRAINT proposals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rivals
    ADD CONSTRAINT rivals_pkey PRIMARY KEY (key, project, domain);
ALTER TABLE ONLY public.shared_version
    ADD CONSTRAINT shared_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.sync_files
    ADD CONSTRAINT sync_files_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
CREATE INDEX ix_activity_at ON public.activity USING btree (at);
CREATE INDEX ix_entries_agent_at ON public.entries USING btree (agent, at);
CREATE INDEX ix_entries_at ON public.entries USING btree (at);
CREATE INDEX ix_entries_batch ON public.entries USING btree (batch);
CREATE UNIQUE INDEX ix_entries_id ON public.entries USING btree (id);
CREATE INDEX ix_entries_slot ON public.entries USING btree (slot);
CREATE INDEX ix_entries_subject ON public.entries USING btree (subject);
CREATE UNIQUE INDEX ix_events_id ON public.events USING btree (id);
CREATE INDEX ix_events_mark ON public.events USING btree (mark);
CREATE INDEX ix_events_project ON public.events USING hash (project);
CREATE INDEX ix_events_session ON public.events USING hash (session);
CREATE INDEX ix_facets_kind_value ON public.facets USING btree (kind, value);
CREATE INDEX ix_holdings_file ON public.holdings USING btree (file);
CREATE INDEX ix_injections_session ON public.injections USING hash (session);
CREATE INDEX ix_keywords_terms ON public.keywords USING gin (terms) WITH (fastupdate=off);
CREATE INDEX ix_links_target ON public.links USING btree (target);
CREATE INDEX ix_memories_created_at ON public.memories USING btree (created_at);
CREATE INDEX ix_memories_digest ON public.memories USING btree (digest);
CREATE INDEX ix_memories_entity ON public.memories USING btree (entity);
CREATE UNIQUE INDEX ix_memories_id ON public.memories USING btree (id);
CREATE INDEX ix_memories_identity ON public.memories USING btree (identity);
CREATE INDEX ix_memories_model ON public.memories USING btree (model);
CREATE INDEX ix_memories_project_created ON public.memories USING btree (project, created_at);
CREATE INDEX ix_memories_revision ON public.memories USING btree (revision);
CREATE INDEX ix_memories_type ON public.memories USING btree (type);
CREATE INDEX ix_passages_key ON public.passages USING btree (key);
CREATE UNIQUE INDEX ix_tokens_hash ON public.tokens USING btree (hash);
CREATE TRIGGER document_changed AFTER INSERT OR DELETE OR UPDATE ON public.documents FOR EACH ROW EXECUTE FUNCTION public.follow_document();
