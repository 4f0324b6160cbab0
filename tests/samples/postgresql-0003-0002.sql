SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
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
INSERT INTO public.activity VALUES (1, 1798219372.1355472, 'owner', 'cli', 'imported', 'import', '', '17 entries');
INSERT INTO public.activity VALUES (2, 1798219372.5519645, 'owner', 'cli', 'granted', 'permissions.set', '', 'intern none --project shop');
INSERT INTO public.activity VALUES (3, 1798219372.6159785, 'owner', 'cli', 'granted', 'token.create', '', 'token fd6bcdad for ana');
INSERT INTO public.documents VALUES (1, 'we bill month stripe bill', 'We bill monthly', '{"id":"54bc81d8a9d0e63594603d574641f77c","revisions":[{"id":"2e9c53f60af30ab7f4ed50ed21b03141","by":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-25T11:35:04.446943+00:00","body":{"content":"We bill monthly","project":"name:shop","domain":"work","tags":["billing"],"entity":"Stripe","source":"observed","permanence":"active"}}],"writer":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"creator":"cursor","identity":"f63d355923e80ddd86b6337feffd24ed","created_at":1798198504.446943,"updated_at":1798198504.446943,"forgotten":false,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.75,"decay":0.02,"touched_at":1798198504.446943,"usefulness":0,"flagged":false,"superseded_by":"618e9a4cc0f078829eb7a4de5cde006c","valid_to":1798198504.49087,"links":[]}');
INSERT INTO public.documents VALUES (2, 'invoic go out each januari stripe bill', 'Invoices go out each January', '{"id":"618e9a4cc0f078829eb7a4de5cde006c","revisions":[{"id":"75a8b57c57468bf1e98ee726ae5ca8eb","by":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-25T11:35:04.592817+00:00","body":{"content":"Invoices go out each January","project":"name:shop","domain":"work","tags":["billing"],"entity":"Stripe","anchors":{},"source":"observed","permanence":"active","origin_agent":""}}],"writer":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"creator":"cursor","identity":"ef6e28f39aa243f22d94cddeaf96aed0","created_at":1798198504.49087,"updated_at":1798198504.592817,"forgotten":false,"edited_unseen":false,"unsupported":false,"permanence":"canonical","confidence":0.99,"decay":0.0,"touched_at":1798198504.922431,"usefulness":0,"flagged":false,"superseded_by":null,"valid_to":null,"links":[{"to":"54bc81d8a9d0e63594603d574641f77c","relation":"related"}]}');
INSERT INTO public.documents VALUES (3, 'a pass idea stripe bill', 'A passing idea', '{"id":"7847c2c76e9ff9a155f8e7e1985375e6","revisions":[{"id":"57ed35eb91dc1fee6f160565745f4f5e","by":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-25T11:35:04.564005+00:00","body":{"content":"A passing idea","project":"name:shop","domain":"work","tags":["billing"],"entity":"Stripe","source":"observed","permanence":"active"}}],"writer":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"creator":"cursor","identity":"971b2e445708112b36bf26036ed8f44b","created_at":1798198504.564005,"updated_at":1798198504.564005,"forgotten":true,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.75,"decay":0.02,"touched_at":1798198504.564005,"usefulness":0,"flagged":false,"superseded_by":null,"valid_to":null,"links":[]}');
INSERT INTO public.documents VALUES (4, 'wait for the tax number', 'Waiting for the tax number', '{"id":"745b616de120ee6d1918293ec3028050","revisions":[{"id":"1dde18dc6af1ee539dd817e97eab0353","by":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-25T11:35:04.770217+00:00","body":{"content":"Waiting for the tax number","type":"progress","project":"name:shop","domain":"general","data":{"kind":"blocked"},"source":"observed","permanence":"active"}}],"writer":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"creator":"cursor","identity":"1e1ff3998d63990a010a8371a0c58575","created_at":1798198504.770217,"updated_at":1798198504.770217,"forgotten":false,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.75,"decay":0.02,"touched_at":1798198504.770217,"usefulness":0,"flagged":false,"superseded_by":null,"valid_to":null,"links":[]}');
INSERT INTO public.documents VALUES (5, 'gross zahlt 日 本 語 日本 本語', 'Größe zählt 日本語', '{"id":"e62f6d30d86bc0a0ac493b3a6fe7b0df","revisions":[{"id":"a5af224043afb0660cb5e7d670bfd39c","by":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"at":"2026-12-25T11:35:04.831573+00:00","body":{"content":"Größe zählt 日本語","domain":"general","private":true,"source":"observed","permanence":"active"}}],"writer":{"agent":"cursor","device":"laptop","channel":"stdio","auth":"launch"},"creator":"cursor","identity":"83a8018e686b52f70ee651e634a2cf11","created_at":1798198504.831573,"updated_at":1798198504.831573,"forgotten":false,"edited_unseen":false,"unsupported":false,"permanence":"active","confidence":0.75,"decay":0.02,"touched_at":1798198504.831573,"usefulness":0,"flagged":false,"superseded_by":null,"valid_to":null,"links":[]}');
INSERT INTO public.entries VALUES (1, '823abe93a48f9ed365ef147d14433416', '64f054ac59462cbd0f20255cb63798a8', 'project', 'cursor', 1798198504.447444, NULL, '{"at":"2026-12-25T11:35:04.447444+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"823abe93a48f9ed365ef147d14433416","parents":[],"slot":"project","subject":"64f054ac59462cbd0f20255cb63798a8"}', '{"keys":["name:shop"],"name":"shop","root":""}', false);
INSERT INTO public.entries VALUES (2, '2e9c53f60af30ab7f4ed50ed21b03141', '54bc81d8a9d0e63594603d574641f77c', 'content', 'cursor', 1798198504.446943, NULL, '{"at":"2026-12-25T11:35:04.446943+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"2e9c53f60af30ab7f4ed50ed21b03141","parents":[],"slot":"content","subject":"54bc81d8a9d0e63594603d574641f77c"}', '{"content":"We bill monthly","domain":"work","entity":"Stripe","permanence":"active","project":"name:shop","source":"observed","tags":["billing"]}', false);
INSERT INTO public.entries VALUES (3, 'b15135b224a5573155797b097cb4b05a', '54bc81d8a9d0e63594603d574641f77c', 'validity', 'cursor', 1798198504.618917, NULL, '{"at":"2026-12-25T11:35:04.618917+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"b15135b224a5573155797b097cb4b05a","parents":[],"slot":"validity","subject":"54bc81d8a9d0e63594603d574641f77c"}', '{"superseded_by":"618e9a4cc0f078829eb7a4de5cde006c","valid_to":"2026-12-25T11:35:04.490870+00:00"}', false);
INSERT INTO public.entries VALUES (4, '2dc380d3dfa665c7f104bfb63d2a287d', '618e9a4cc0f078829eb7a4de5cde006c', 'content', 'cursor', 1798198504.49087, NULL, '{"at":"2026-12-25T11:35:04.490870+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"2dc380d3dfa665c7f104bfb63d2a287d","parents":[],"slot":"content","subject":"618e9a4cc0f078829eb7a4de5cde006c"}', '{"content":"Invoices go out yearly","domain":"work","entity":"Stripe","permanence":"active","project":"name:shop","source":"observed","tags":["billing"]}', false);
INSERT INTO public.entries VALUES (5, '75a8b57c57468bf1e98ee726ae5ca8eb', '618e9a4cc0f078829eb7a4de5cde006c', 'content', 'cursor', 1798198504.592817, NULL, '{"at":"2026-12-25T11:35:04.592817+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"75a8b57c57468bf1e98ee726ae5ca8eb","parents":["2dc380d3dfa665c7f104bfb63d2a287d"],"slot":"content","subject":"618e9a4cc0f078829eb7a4de5cde006c"}', '{"anchors":{},"content":"Invoices go out each January","domain":"work","entity":"Stripe","origin_agent":"","permanence":"active","project":"name:shop","source":"observed","tags":["billing"]}', false);
INSERT INTO public.entries VALUES (6, '9018ba9ddc633ee25e48330229bd3b00', '618e9a4cc0f078829eb7a4de5cde006c', 'link', 'cursor', 1798198504.630626, NULL, '{"at":"2026-12-25T11:35:04.630626+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"9018ba9ddc633ee25e48330229bd3b00","parents":[],"slot":"link","subject":"618e9a4cc0f078829eb7a4de5cde006c"}', '{"relation":"related","to":"54bc81d8a9d0e63594603d574641f77c"}', false);
INSERT INTO public.entries VALUES (7, 'c21fc294033091599ebe2e5bc24f7cad', '618e9a4cc0f078829eb7a4de5cde006c', 'feedback', 'cursor', 1798198504.641519, NULL, '{"at":"2026-12-25T11:35:04.641519+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"c21fc294033091599ebe2e5bc24f7cad","parents":[],"slot":"feedback","subject":"618e9a4cc0f078829eb7a4de5cde006c"}', '{"kind":"confirm","note":""}', false);
INSERT INTO public.entries VALUES (8, 'c15c18000509d1c9ac13b8e94c99bbdd', '618e9a4cc0f078829eb7a4de5cde006c', 'pin', 'owner', 1798198504.666627, NULL, '{"at":"2026-12-25T11:35:04.666627+00:00","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"c15c18000509d1c9ac13b8e94c99bbdd","parents":[],"slot":"pin","subject":"618e9a4cc0f078829eb7a4de5cde006c"}', '{"permanence":"canonical"}', false);
INSERT INTO public.entries VALUES (9, 'b743ed6839b0a53a7707d8a224b5d36d', '618e9a4cc0f078829eb7a4de5cde006c', 'feedback', 'owner', 1798198504.922431, NULL, '{"at":"2026-12-25T11:35:04.922431+00:00","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"b743ed6839b0a53a7707d8a224b5d36d","parents":[],"slot":"feedback","subject":"618e9a4cc0f078829eb7a4de5cde006c"}', '{"kind":"confirm","note":""}', false);
INSERT INTO public.entries VALUES (10, '57ed35eb91dc1fee6f160565745f4f5e', '7847c2c76e9ff9a155f8e7e1985375e6', 'content', 'cursor', 1798198504.564005, NULL, '{"at":"2026-12-25T11:35:04.564005+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"57ed35eb91dc1fee6f160565745f4f5e","parents":[],"slot":"content","subject":"7847c2c76e9ff9a155f8e7e1985375e6"}', '{"content":"A passing idea","domain":"work","entity":"Stripe","permanence":"active","project":"name:shop","source":"observed","tags":["billing"]}', false);
INSERT INTO public.entries VALUES (11, 'ea3ee8f11765a920fad9c6c0e6465133', '7847c2c76e9ff9a155f8e7e1985375e6', 'state', 'cursor', 1798198504.653723, NULL, '{"at":"2026-12-25T11:35:04.653723+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"ea3ee8f11765a920fad9c6c0e6465133","parents":[],"slot":"state","subject":"7847c2c76e9ff9a155f8e7e1985375e6"}', '{"forgotten":true,"reason":"","saw":["57ed35eb91dc1fee6f160565745f4f5e"]}', false);
INSERT INTO public.entries VALUES (14, '1dde18dc6af1ee539dd817e97eab0353', '745b616de120ee6d1918293ec3028050', 'content', 'cursor', 1798198504.770217, NULL, '{"at":"2026-12-25T11:35:04.770217+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"1dde18dc6af1ee539dd817e97eab0353","parents":[],"slot":"content","subject":"745b616de120ee6d1918293ec3028050"}', '{"content":"Waiting for the tax number","data":{"kind":"blocked"},"domain":"general","permanence":"active","project":"name:shop","source":"observed","type":"progress"}', false);
INSERT INTO public.entries VALUES (15, '4568005d82f5fd861d80aee986c5544e', 'db5f6def635863c6e8b96cbf78f27da3', 'briefing', 'cursor', 1798198504.787588, NULL, '{"at":"2026-12-25T11:35:04.787588+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"4568005d82f5fd861d80aee986c5544e","parents":[],"slot":"briefing","subject":"db5f6def635863c6e8b96cbf78f27da3"}', '{"entity":"Stripe","sources":{"618e9a4cc0f078829eb7a4de5cde006c":"75a8b57c57468bf1e98ee726ae5ca8eb"},"summary":"Our payment provider"}', false);
INSERT INTO public.entries VALUES (16, '21347f2ff4c8bfdf126eddbeca560203', 'c31fb307d55d4bfda49b8b3004660cdb', 'domain', 'cursor', 1798198504.796023, NULL, '{"at":"2026-12-25T11:35:04.796023+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"21347f2ff4c8bfdf126eddbeca560203","parents":[],"slot":"domain","subject":"c31fb307d55d4bfda49b8b3004660cdb"}', '{"archived":false,"description":"The day job","name":"work"}', false);
INSERT INTO public.entries VALUES (17, 'a5af224043afb0660cb5e7d670bfd39c', 'e62f6d30d86bc0a0ac493b3a6fe7b0df', 'content', 'cursor', 1798198504.831573, NULL, '{"at":"2026-12-25T11:35:04.831573+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"a5af224043afb0660cb5e7d670bfd39c","parents":[],"slot":"content","subject":"e62f6d30d86bc0a0ac493b3a6fe7b0df"}', '{"content":"Größe zählt 日本語","domain":"general","permanence":"active","private":true,"source":"observed"}', false);
INSERT INTO public.entries VALUES (12, 'cd44b4449426726c483f21af263aa230', '55970e46f9b3576c30b3838bc2c4dd10', 'content', 'cursor', 1798198504.575744, NULL, '{"at":"2026-12-25T11:35:04.575744+00:00","by":{"agent":"cursor","auth":"launch","channel":"stdio","device":"laptop"},"id":"cd44b4449426726c483f21af263aa230","parents":[],"slot":"content","subject":"55970e46f9b3576c30b3838bc2c4dd10"}', NULL, false);
INSERT INTO public.entries VALUES (13, '1e26b28e5eb868907b5eb7a760be1600', '55970e46f9b3576c30b3838bc2c4dd10', 'erase', 'owner', 1798198504.683942, NULL, '{"at":"2026-12-25T11:35:04.683942+00:00","by":{"agent":"owner","auth":"owner","channel":"cli","device":"laptop"},"id":"1e26b28e5eb868907b5eb7a760be1600","parents":[],"slot":"erase","subject":"55970e46f9b3576c30b3838bc2c4dd10"}', NULL, false);
INSERT INTO public.facets VALUES (1, 'tag', 'billing');
INSERT INTO public.facets VALUES (2, 'tag', 'billing');
INSERT INTO public.facets VALUES (3, 'tag', 'billing');
INSERT INTO public.flags VALUES ('derived', '1');
INSERT INTO public.grants VALUES ('intern', 'name:shop', '*', 'none');
INSERT INTO public.keywords VALUES (1, '{stripe,month,we,bill}');
INSERT INTO public.keywords VALUES (2, '{invoic,out,stripe,go,januari,each,bill}');
INSERT INTO public.keywords VALUES (3, '{stripe,idea,a,bill,pass}');
INSERT INTO public.keywords VALUES (4, '{tax,number,wait,for,the}');
INSERT INTO public.keywords VALUES (5, '{zahlt,本語,日本,本,日,gross,語}');
INSERT INTO public.links VALUES (2, '54bc81d8a9d0e63594603d574641f77c', 'related');
INSERT INTO public.local_flags VALUES ('database.id', '073cd371c3ac9e8c88de85def5a0580c');
INSERT INTO public.local_flags VALUES ('database.settings', '{"capture.days":14,"capture.enabled":true,"capture.exclude":[],"capture.max_events":20000,"permissions.local":"read-write","permissions.token":"read-only","scrub.actions":{},"scrub.allow":[],"scrub.preset":"default","scrub/":{},"search.model":"Xenova/all-MiniLM-L6-v2","sync.keep_out":[]}');
INSERT INTO public.local_flags VALUES ('salt', 'd0a8a90742e6f94aec2a414bd76916f0');
INSERT INTO public.local_version VALUES ('0002');
INSERT INTO public.memories VALUES (1, '54bc81d8a9d0e63594603d574641f77c', 'fact', 'name:shop', 'work', 'stripe', 'cursor', 'cursor', false, false, false, false, 'active', 0.75, 0.02, 1798198504, 0, 1798198504.446943, 1798198504.446943, 1798198504.446943, 1798198504.49087, NULL, '', 5, '1184da5ab5ccf87b9e5c3696eb7bef44', 'f63d355923e80ddd86b6337feffd24ed', 'all-MiniLM-L6-v2@afdb6f1a0e45', 2);
INSERT INTO public.memories VALUES (2, '618e9a4cc0f078829eb7a4de5cde006c', 'fact', 'name:shop', 'work', 'stripe', 'cursor', 'cursor', false, false, false, false, 'canonical', 0.99, 0, 1798198504, 0, 1798198504.49087, 1798198504.592817, 1798198504.49087, NULL, NULL, '', 7, '5864a40f3b971f871065b3eb91ada8bb', 'ef6e28f39aa243f22d94cddeaf96aed0', 'all-MiniLM-L6-v2@afdb6f1a0e45', 2);
INSERT INTO public.memories VALUES (3, '7847c2c76e9ff9a155f8e7e1985375e6', 'fact', 'name:shop', 'work', 'stripe', 'cursor', 'cursor', false, false, true, false, 'active', 0.75, 0.02, 1798198504, 0, 1798198504.564005, 1798198504.564005, 1798198504.564005, NULL, NULL, '', 5, 'f6cc4894568d78d7da6a65daa1f0f84b', '971b2e445708112b36bf26036ed8f44b', 'all-MiniLM-L6-v2@afdb6f1a0e45', 2);
INSERT INTO public.memories VALUES (4, '745b616de120ee6d1918293ec3028050', 'progress', 'name:shop', 'general', '', 'cursor', 'cursor', false, false, false, false, 'active', 0.75, 0.02, 1798198504, 0, 1798198504.770217, 1798198504.770217, 1798198504.770217, NULL, NULL, '', 5, '5a02e2146b453f81d986143b4ef02bd6', '1e1ff3998d63990a010a8371a0c58575', 'all-MiniLM-L6-v2@afdb6f1a0e45', 2);
INSERT INTO public.memories VALUES (5, 'e62f6d30d86bc0a0ac493b3a6fe7b0df', 'fact', '', 'general', '', 'cursor', 'cursor', true, false, false, false, 'active', 0.75, 0.02, 1798198504, 0, 1798198504.831573, 1798198504.831573, 1798198504.831573, NULL, NULL, '', 7, '74733e0722389e6d58156b3b7890da07', '83a8018e686b52f70ee651e634a2cf11', 'all-MiniLM-L6-v2@afdb6f1a0e45', 2);
INSERT INTO public.passages VALUES (1, 1, '[0.0010726905,-0.00027507,-0.016430143,0.0065658903,-0.033520646,0.015530681,-0.014989858,-0.048060764,0.04637097,-0.001125875,-0.04642677,0.0224168,0.0076084426,-0.053182296,0.042955678,-0.01579136,0.021347484,-0.020145694,0.017161474,0.04677896,-0.028306069,-0.0034576862,-0.03281456,-0.006954457,0.032247424,0.007631877,-0.0034246116,-0.025795123,0.0037160437,-0.0015273406,0.004229996,0.08176961,0.076526195,-0.052773383,0.031111583,-0.034825005,-0.027097957,-0.03914427,0.0125951385,-0.0042062076,-0.06471189,-0.058585897,-0.028638413,-0.0013652034,-0.06482213,0.053531654,-0.03906965,0.084338434,0.01775674,0.1419109,0.08300865,0.008510959,-0.015864274,0.047804132,0.055114873,-0.011431658,0.023606954,0.0033748504,0.041083116,0.025619753,-0.05216171,0.0073803454,-0.10723503,0.047972817,0.014101605,0.010766963,-0.00031978908,0.103639305,-0.0015402104,-0.052908145,-0.065796494,0.015782703,0.029702082,-0.031150552,0.065233305,-0.0033861883,0.08896721,0.013357058,0.14607635,-0.031341907,-0.09955528,-0.03174336,-0.045185305,0.0025628118,0.083690114,-0.020965397,0.002107789,0.03138065,-0.026132138,-0.02397676,0.07499866,0.05399867,0.071471386,-0.019611832,-0.058594935,0.0076173665,-0.08417048,-0.024776185,-0.008742885,0.1406683,0.013433025,0.048598185,0.041482396,-0.004466578,0.014975363,-0.011465449,0.0006300217,0.034228932,0.07408837,0.027171735,0.010129553,-0.01605205,0.031453162,-0.017050585,0.03049206,-0.042720187,0.04677922,-0.04385421,0.086069845,-0.029142253,-0.0071944008,0.071896926,-0.12610778,-0.021749118,-0.0058988053,0.016685136,0.08196538,-4.477164e-33,-0.00035360525,0.026558887,0.061464623,-0.08651076,0.05044101,0.047974262,0.05573396,0.039754324,-0.008442572,-0.03793177,0.026133573,-0.0012896374,0.02676233,0.033202257,0.0151122995,-0.11763011,0.036333375,-0.020120775,0.019457676,0.020331642,0.0043767793,-0.03302841,0.072482616,-0.010848291,-0.023283474,-0.073438846,0.0548839,0.0027302,0.0013892109,0.041375812,0.025169149,0.044046912,0.0062923073,0.012625265,-0.04413806,-0.033809133,0.056842115,0.024826467,-0.035417043,-0.045513034,0.02575428,0.03344582,-0.036117114,0.024946574,-0.008115234,0.040898226,0.12714134,-0.0051058284,0.03459,-0.03943602,-0.025609702,0.015986424,-0.10890366,-0.036937974,-0.037036713,0.024139427,-0.0020801462,-0.0986781,0.0020071825,-0.078150004,0.0092328545,-0.05338847,0.07352302,0.05785181,-0.08836859,-0.021479873,0.0031004618,0.039392278,-0.022933152,0.031538,-0.07114348,0.028391438,0.015374818,-0.007882083,-0.022005424,0.06545423,0.09085349,0.0049420064,-0.04648582,0.013773318,-0.07013605,-0.012271939,0.11589737,0.055859108,0.11068647,0.040552635,0.017329,0.006264497,0.0074367765,-0.018405769,0.008158246,-0.06101918,0.029830923,0.039272536,0.06335939,2.8003418e-33,-0.057091407,0.06244851,0.055683713,0.05458437,0.010852641,-0.034719296,-0.040133435,0.016399663,0.04945519,0.08198988,-0.055089034,0.018841365,-0.057532854,0.041966118,0.11109182,-0.033542376,0.038901996,-0.028416345,-0.0027029626,0.00019147675,-0.089646205,-0.02209919,-0.07759349,-0.059547383,-0.024145488,0.061615895,-0.060208373,0.015320167,0.019863365,0.028770827,-0.04579677,-0.054593507,-0.09312913,-0.07695867,0.007083089,0.054293208,0.009932839,0.0779006,-0.015740888,0.06092653,0.09763239,-0.10274037,0.033835705,0.07800738,0.0023721335,-0.036948767,0.0549526,-0.041444708,-0.10732311,0.027001183,-0.08534879,-0.074098736,-0.07307288,-0.022901038,-0.0700474,0.03722684,0.092489004,0.009757074,-0.003749073,-0.0076856846,-0.026379067,-0.0007636,-0.02476441,-0.04402713,-0.04726507,0.007015311,0.0406758,-0.06565213,0.033702604,0.04059868,-0.08448701,0.019100256,-0.07638805,-0.028367702,-0.06919816,0.06519794,-0.018358711,-0.04541412,-0.05512367,0.030588971,-0.02144996,0.017848935,-0.08571601,0.03231673,-0.03859138,-0.1294505,0.09068307,-0.0143234525,-0.07396716,0.016082138,-0.038102683,-0.026580676,-0.061300218,-0.010910858,-0.0011767551,-1.2022975e-08,0.018973973,-0.02442402,0.016993172,-0.016014136,0.08108626,-0.07208463,0.024442248,0.003871427,-0.017740605,0.062108304,0.10230745,-0.004347617,0.026013728,-0.06513313,-0.023317313,0.022639748,-0.008022638,-0.04523752,-0.09853815,-0.01946337,-0.05545374,0.03708337,-0.0096058035,0.05060967,0.0044290577,0.015904145,0.023819353,0.20849857,0.055241965,-0.030594459,-0.0022765438,0.09793808,-0.053288765,-0.11811478,-0.058133714,-0.06213947,-0.048185777,-0.059324853,-0.004575599,-0.02880814,0.00017808923,0.015978588,0.025445916,-0.01546631,-0.04047965,-0.0038215653,-0.08691623,-0.034985323,0.035265896,-0.037243493,-0.07290293,0.02790607,0.056273013,0.07229972,0.09701697,-0.0039045296,0.004014337,-0.071760595,-0.01071652,-0.020341758,0.028985094,-0.0064959526,0.01683729,-0.11800362]', '\x45cb9dc1a105ebb1f1ae19bb1fbeab462f2cf32cded7902b55593cab74d6944c1db241e2ad11da44296815fb03a49e9a94fab2af800774f579aa4a380c2cabc7eff2babf0cf793235599ffee79d6905435ba41f0691d1206aa69867908b4df84');
INSERT INTO public.passages VALUES (2, 2, '[-0.030619621,0.06560156,0.0070010712,-0.028527705,-0.14001958,-0.044649184,-0.08698949,-0.021924485,0.04307393,0.0128850695,-0.0010383852,0.04044453,-0.04711968,-0.031562902,-0.021265294,-0.0018332968,0.015566104,-0.03006129,0.054042686,0.03621216,-0.02462419,0.00022544904,-0.12939833,-0.030807182,0.055851158,-0.009224555,-0.032151088,-0.022947257,0.0392385,0.0070332694,0.03688002,0.042537697,-0.007923219,-0.06614208,0.10676192,0.014292451,0.047407772,-0.0069823996,0.044871166,0.0095371585,0.046017434,-0.024232974,0.05395373,-0.103146374,0.007683535,0.025313174,0.0070365286,0.06444683,0.0855217,0.08958961,-0.03825438,0.0018835784,-0.034288354,0.10798175,-0.031965576,-0.017673774,-0.0053044655,-0.05888354,-0.015087508,-0.024672853,-0.06658588,0.02358883,-0.069969036,0.0057212445,-0.026029145,0.029084772,0.058683332,0.08599663,-0.037646007,-0.093887076,0.029795423,0.013447073,0.02644716,0.02865148,0.06302693,-0.019142784,0.028420651,-0.022377834,0.005377513,-0.04363099,0.0016822366,-0.02641692,-0.04432592,-0.02588443,0.025107183,0.0092678955,0.027194623,0.018163472,0.03148002,0.072220445,0.0453994,-0.023905536,0.10148468,-0.024082223,-0.037746653,-0.037499733,0.026606817,0.018284945,0.1528675,0.061611548,0.05659903,0.03641223,0.009714359,0.05204336,0.008060661,-0.0001063971,0.0028740694,-0.054215964,-0.008490578,0.0020430537,-0.053208414,-0.031281177,0.09802415,-0.100800894,-0.05159339,0.011001388,0.009228497,0.0373069,0.024004003,-0.07602424,-0.009918312,0.089080095,-0.0503995,0.011504529,0.004567057,0.03324957,0.12040102,-4.201749e-34,-0.057587747,-0.02884301,0.064528875,-0.044659156,0.059647076,-0.007575674,0.066519074,0.06640914,0.018082527,-0.072562836,-0.048234507,-0.011443824,-0.04850482,-0.03703347,-0.094879806,0.009461376,0.03430383,0.06969137,0.007403358,0.051081456,-0.063024186,-0.087963164,0.041232254,0.055764344,0.00085243286,0.05866847,0.007249467,0.019716732,-0.031190015,0.008729912,0.14476135,0.05489266,0.03233966,0.056291882,-0.031691767,0.108825155,-0.056754556,-0.02044881,0.07033998,-0.028174616,-0.07940808,0.016314069,-0.032393437,-0.00071380805,-0.083926246,0.042085994,0.03943058,-0.017150128,0.07481214,0.017108018,-0.0112194065,0.0056471894,-0.07487757,0.008084446,-0.0008362085,-0.0027121224,0.032373816,-0.065879315,0.024870917,-0.117916696,0.0015986448,-0.000109380635,-0.042567816,0.05780984,-0.10997542,-0.089440875,-0.00083887525,0.045823388,-0.02154835,0.013704615,-0.036245383,-0.03964679,0.02067628,-0.10893625,0.018326866,0.013342108,0.030922387,-0.10786367,0.021321893,0.0028838841,0.01792986,0.06014839,0.11234139,0.047216043,0.046580747,0.07029715,0.071470045,0.0074820356,-0.0014055426,0.0022936475,-0.011361631,-0.0014508174,-0.06323068,0.08108921,0.12562646,-1.3311982e-33,0.02629416,0.024442196,-0.02342181,0.013534013,-0.006674214,0.04831176,0.0123599665,0.11976393,0.043581855,0.059069496,0.013979794,-0.020595957,-0.02490601,-0.030999811,0.019916276,-0.03220247,0.08450485,0.036783863,0.042290192,-0.023314767,-0.046542473,0.04269817,-0.017584572,0.011110618,-0.051427517,-0.004395314,-0.02756856,-0.045537043,-0.011594927,-0.020117143,-0.08064374,-0.07752326,-0.03237114,0.0038583132,0.017054887,0.024095796,-0.023304567,0.047424104,0.0031615407,0.031716447,0.029829858,0.028952826,0.073902525,0.038670212,0.038360436,-0.098500356,-0.015645636,0.0036692298,0.03408961,-0.0003376072,-0.10338298,-0.0003976808,-0.018319786,0.027336622,-0.024535475,0.09886307,0.024806915,-0.0058109467,-0.019513998,-0.039095156,-0.06800607,0.005924135,-0.008491063,-0.048946638,-0.0027086476,0.018647186,0.039340533,-0.10813037,0.07972977,-0.010517652,-0.005308782,-0.03863052,-0.043828182,-0.12977964,0.0169208,-0.023489365,-0.03524118,-0.123375855,-0.058595896,-0.021952838,-0.0787853,0.050503876,-0.023866845,0.11635933,-0.06068665,-0.045686778,0.03122487,-0.0449206,-0.00083758985,0.065057345,0.0013063838,0.0491685,-0.015875231,0.008400515,-0.030855708,-1.7094123e-08,0.025436455,0.03267613,0.008100121,-0.023178723,0.041695595,-0.17467235,0.033846326,0.059723597,-0.034398463,0.026823943,0.14107075,-0.033815548,-0.027832348,-0.048635885,-0.0013686211,0.0050051482,-0.06318154,-0.045151472,-0.09424024,-0.06818562,-0.031406507,0.017046215,0.002719613,-0.019298809,-0.008900703,-0.07263568,-0.03180903,0.10108376,-0.0045919428,0.010134856,-0.081490025,0.051003568,0.066883236,-0.09102788,-0.069070034,-0.027303042,-0.033006288,-0.0031796035,-0.011663214,-0.07123841,0.020715293,-0.03946937,0.025083466,0.018208025,-0.0007430438,0.01575495,-0.094329365,-0.035073962,-0.03093422,-0.05729341,-0.023844779,0.0006814241,0.022866659,0.03270757,0.034916684,-0.0068551614,0.0035776044,-0.055381805,0.05571983,0.037433647,0.011075965,-0.029366443,0.020753175,-0.0073890304]', '\x43e9a113ba88d48d73eb8e64e9acce5f3311d2e74e76b1a11418ff726fb06b5049f04ec54e29535cbbe90e1c9ea4519b61d0bcc2bfafc68473e89cebaeec8cdf6f84f137d256c7af081a7fb63f63e30cfee355e6e8a17218c9681c1188b81e3a61d0b5cbb66bcc8671e882eabb201e576f0553c7d747efab08b27d87d7e2b66836fa95a7e83032d8d362049986cc3ebab0b5014d2ba3d4315ab80fec6f9b94571b80d153f606d48cb623eede4fcae42075f88d4c6f18f340eba20695923006b3d0f2402f2baed4a0bbfb8fe8ef899d7b1bc1f353825694a514b3fe56cddaf5103559cf50ed1a58d6eba30215823402b37c7270af3925f520bbb70c78fd8186dfe3f092f7da2db3213689f3a6f3ce84b0b939c720ba025022ca73473084b4ad60');
INSERT INTO public.passages VALUES (3, 3, '[-0.012579906,0.026642384,-0.0030888317,-0.019738698,-0.019283688,0.016042683,0.14378384,0.005560785,-0.02106879,-0.016797757,-0.021868015,-0.007037734,0.02051882,0.05527918,0.02619128,-0.004300459,-0.021589534,0.03950239,-0.100408815,0.05744253,-0.068292506,-0.004222308,-0.014743785,0.057497166,-0.12420092,0.023368346,0.058669336,-0.045018695,0.028027136,-0.097325064,0.046146754,0.028376862,-0.032817468,0.06028315,-0.050374363,0.050699506,0.0008491038,0.04603706,-0.010257812,-0.007260099,-0.015770549,-0.010669739,0.008924195,0.07136059,0.0044538714,0.009880861,-0.023251913,-0.0046042595,0.017940952,-0.04865374,-0.05447335,-0.030157264,-0.00037864636,-0.06435431,-0.039070867,0.007661601,0.032293938,-0.065214865,0.0017393614,-0.02422887,-0.028955594,-0.01402081,0.0043225973,-0.02416878,0.003278977,-0.055309854,0.010894734,0.059888527,0.036110666,0.05350127,0.029987127,0.08446226,-0.06658439,-0.026348475,0.04746868,-0.013755202,-0.006958785,0.026362339,-0.014249975,-0.056235466,-0.013247387,-0.038380407,-0.07574373,0.03128067,0.067154214,0.049806446,-0.051164895,-0.015170453,0.04087428,-0.040083375,-0.021303114,-0.096497245,-0.00073236634,-0.017196167,0.04204945,0.028514145,-0.0024331324,-0.11677034,-0.025216375,0.18671574,-0.07095381,0.048273444,0.06706655,-0.044511672,0.08412599,-0.02162067,0.012250527,-0.055846196,0.0022789193,0.000995564,0.0040761866,-0.031028464,0.016572747,0.07974538,0.021379458,0.049392026,0.0385213,0.021718925,0.017288132,-0.07625073,0.038030073,0.0442866,-0.056302067,0.029364163,-0.015289867,0.029204171,0.008371042,-6.476796e-33,-0.043693528,-0.018949334,-0.0030559143,0.09913039,0.035257563,-0.050498135,-0.005283122,-0.04529316,0.0587966,-0.056079965,-0.01849731,-0.0519665,0.040157612,0.06670523,0.07412756,-0.06430994,-0.031406518,0.007707072,0.0076239533,-0.042339277,0.010497427,-0.01776343,0.027758831,-0.098000966,-0.05782534,0.003176492,-0.0060724486,-0.028371718,0.016915489,0.0024278895,0.008703811,0.023924382,-0.08731581,0.0922073,-0.04659577,0.029050305,-0.029106922,-0.049068533,0.09815449,-0.04990265,-0.05361851,-0.0039154505,-0.042320725,-0.006157931,0.045954302,-0.030945873,0.0709964,0.040801957,-0.015925197,0.035402413,0.0016727293,-0.018809648,-0.061457973,-0.10542775,-0.028118378,-0.043254387,-0.03599151,0.025381848,0.023253575,0.0044822106,0.08001371,-0.010413767,-0.06763951,0.11321886,-0.07858714,-0.022922032,-0.029062342,-0.029225767,0.10678419,-0.0685672,-0.079420455,0.017182102,-0.1087189,-0.008433618,-0.016900899,0.012495863,-0.03319393,-0.028205222,0.12456037,-0.018511834,-0.05471854,-0.036990404,-0.03242954,0.026642397,0.048655014,0.013320759,0.08024571,-0.006123125,-0.15737714,-0.04298229,-0.07219716,0.030491767,0.007384432,0.0014184201,0.08483963,4.060373e-33,-0.06920421,0.030281946,0.014622093,0.09626491,0.08413484,-0.039079364,-0.029170485,-0.08745857,0.016049292,0.12829374,-0.13232045,0.031153006,0.01879437,-0.009000384,0.07033939,-0.10288681,0.074550495,-0.039779447,0.008165646,0.0033004754,-0.056674268,0.07109401,-0.03435312,-0.042983297,-0.04638385,0.08612374,-0.0046149697,0.057634845,0.00025703403,0.006912407,-0.101769805,-0.05794476,0.01998036,-0.021422073,-0.0046616606,-0.020185119,0.10056928,0.062121697,-0.06578241,0.095194794,0.04623313,-0.04432045,-0.028183065,0.078999005,-0.045954414,0.049568333,-0.045520272,0.05967081,0.028202463,0.02745858,-0.049887504,0.044381578,-0.03322723,-0.048579045,-0.032622196,0.07621809,0.032690797,-0.02817869,0.049674794,0.055166844,-0.003289602,0.029714527,-0.0074855234,0.0009252724,0.008848348,0.0081952335,-0.07474421,-0.07303752,-0.020102639,0.09107895,0.06833056,0.0056039346,-0.07088791,-0.053005055,0.034174725,-0.029131904,0.026269455,0.010535102,0.009337249,-0.0039787544,-0.013495724,-0.08605412,0.027666407,0.05231389,0.050553445,-0.072863765,-0.0010058231,-0.010029496,-0.031792227,0.0015478563,-0.031657062,0.057035998,0.021639377,0.041691005,-0.06706463,-1.4023204e-08,-0.03831323,0.0026322005,0.008123422,0.03350644,0.030053236,-0.026302746,-0.06921104,-0.050199445,-0.06558617,0.060247958,0.041468207,0.06735766,0.06541238,0.13249882,0.0025502178,-0.064099915,-0.05221609,-0.032463335,-0.11292962,0.07461254,-0.004701154,0.0034750197,-0.034774106,0.031124705,0.009166115,0.020156061,0.012342693,0.10593248,0.03623468,0.033201266,0.07619597,0.08621045,0.037478115,0.06435005,-0.05484588,0.012325926,-0.031568307,0.05103261,0.0071702437,0.027025413,-0.04560235,0.0069953916,-0.03332008,0.046491712,0.055501062,-0.012629924,-0.057550274,-0.046031624,-0.049370512,0.057545763,-0.027469944,0.01594755,0.053516287,0.059200063,0.056352858,0.0120848715,-0.007351332,-0.062096745,-0.08289822,0.027179152,0.013724061,0.01699786,-0.026604112,0.08424304]', '\xde0f556b59fc99d20d288ca297e674d2188e66025251414d08721e37f9c29679ed15d974462f9a38087e11ffcb507c11031e536bd571c9a69b745d83a681e8dd7aae2a615a4b603b2b12931e0cda34c49d05d3bf8f29391c707cdd7ff51c5b9d');
INSERT INTO public.passages VALUES (4, 4, '[-0.05461435,-0.026860017,0.041930158,-0.061964676,-0.047667876,0.044603728,0.04207642,-0.010202701,0.018521212,-0.03909442,0.036700044,0.010831019,-0.09863342,-0.11162151,-0.07625811,-0.047722906,-0.038780946,-0.0033236912,0.024122482,0.0075736237,0.05271822,0.08206473,-0.036689993,-0.023296786,0.09407932,-0.049267504,-0.032278597,0.0058753276,0.064498335,-0.0265242,0.0725544,0.034827884,-0.04297455,-0.00019435854,0.06038711,-0.06274689,0.015122953,0.046120968,0.046228655,0.028566184,0.03467031,-0.08101609,-0.053908538,0.022910994,0.011385886,-0.013557932,0.023785809,0.05424046,0.07552928,0.08635205,-0.00790168,0.00583915,-0.026467312,0.052447613,0.02575743,-0.06381975,0.099658966,0.013322225,-0.049070038,-0.00885607,-0.008154371,-0.057131,0.060879726,-0.04070742,-0.00023419308,0.09372391,0.035781253,-0.084884584,-0.013749834,-0.035962734,-0.0078097954,-0.018365573,-0.027789798,0.0149223395,-0.08808748,-0.03836178,0.02393688,0.09054845,0.057300024,-0.03907547,-0.036339853,-0.0031648506,-0.009400944,0.049946196,-0.012796103,0.013501216,0.06599126,0.10241213,0.06545343,-0.016281445,0.027699124,0.037202362,0.011266927,0.033812456,-0.11300064,0.003008315,0.07370737,-0.025368046,-0.009181271,0.09382029,0.016216567,0.0701964,-0.07091862,-0.02102235,0.0057047405,0.0009322713,0.047643702,0.07644081,-0.011720758,-0.0936425,0.0452444,-0.025656145,-0.0011520003,-0.0041219164,-0.08777934,0.000453384,-0.00087889476,-0.012922144,0.09803575,-0.11613517,0.08937193,0.050144386,-0.051765174,-0.03558997,0.04618877,-0.057854325,0.018126093,-5.055644e-33,-0.018812466,0.024106313,0.07411284,-0.015717806,-0.051388163,-0.045705274,0.09216789,0.021050267,-0.038303327,0.0045444253,-0.09770868,-0.030515006,-0.024952322,-0.11323891,-0.0654661,-0.0470513,0.021237848,-0.0021601066,0.057032205,0.056115754,0.09954256,-0.115258284,0.03640951,0.014826888,0.0056692474,0.107165106,-0.053873572,-0.04027217,0.043932162,0.03781577,0.009571509,0.07306077,0.073549315,-0.0835194,-0.018902102,-0.017198466,0.018104764,0.0041330364,-0.0015275548,-0.062175058,-0.028463028,0.028027423,0.039744202,0.015507928,-0.017282669,-0.059281133,0.06464368,0.07566706,0.022890983,0.036867782,-0.03771235,0.035327386,-0.05261899,-0.05971225,0.0035152128,-0.06971179,0.023329709,-0.010915158,-0.044866227,-0.042939745,0.08621952,-0.054572485,-0.049757715,-0.023533272,-0.12548408,-0.09106644,-0.010705359,-0.04678386,-3.4648525e-05,0.0032017766,0.019183755,-0.003542846,0.014823444,0.018640611,0.004546747,0.049933862,-0.069352165,-0.049485106,0.001622765,0.075115696,0.06050464,-0.02894266,-0.0961333,-0.018806223,0.10091703,0.09004675,0.06875038,0.021752754,0.012807858,-0.04497246,-0.053095695,-0.007196396,0.01992742,-0.0012090344,0.00013675177,3.0633761e-33,-0.0014249781,-0.103502445,0.012525732,-0.03453798,0.011611484,-0.014257618,0.019696832,-0.010156692,-0.09915157,0.08257514,0.024316188,0.0156147685,0.023982117,0.04669275,0.040055353,0.050324667,0.045189038,-0.010446272,0.067425996,0.008487085,0.01941983,0.06768238,-0.041658595,0.12687367,-0.10826241,0.030116789,0.00943392,0.014662074,-0.0006360581,0.014049542,-0.05447684,-0.02217565,-0.059173517,0.013264783,0.04995175,-0.05402147,0.0558261,-0.031789467,-0.010660287,0.03974437,0.033861186,-0.025108015,0.023756756,-0.0022360396,-0.009078995,-0.020538073,0.0109756505,0.064533345,-0.043333977,0.053893372,0.03678674,0.06628947,0.020047922,0.046111844,0.016383976,0.08568594,-0.04393884,0.021942722,-0.010027535,0.075172275,-0.06910222,0.016335186,0.03499303,-0.008972055,0.016773935,-0.028353043,0.019078104,-0.1097001,0.14453486,-0.031804487,-0.025726544,-0.0953022,-0.10412686,-0.037328396,0.023678456,-0.011162338,0.02726426,0.05664156,0.0063240565,0.030790998,0.07693643,0.03150188,0.010599671,0.025061512,-0.029514208,0.023450755,0.14266098,-0.039841957,0.053333595,-0.020311177,-0.004007989,0.030990059,-0.03847853,0.007554639,-0.049171127,-1.4168758e-08,0.046799462,-0.0030954496,0.05389044,0.012824471,0.030009814,0.013362292,-0.024761412,-0.017872375,-0.08056087,-0.034242205,0.06722861,-0.0011499656,0.0062152245,0.07501939,-0.024515793,0.006552174,0.01262797,-0.089958124,-0.036362853,0.012737738,-0.050450236,-0.0041388622,-0.027594535,-0.015800966,-0.06479364,-0.037791397,0.035232622,0.10075702,0.020006325,-0.057580937,-0.006860818,0.04022736,-0.09554412,-0.0028033925,-0.09011298,0.0035375718,-0.05993415,0.0006996804,0.07179637,-0.02819715,0.031589534,-0.048998393,-0.03029339,0.014665528,-0.017467186,-0.014601314,-0.0844876,-0.12487736,-0.026729465,-0.06551914,-0.021227315,-0.09985317,0.062248282,0.0075966814,-0.020566145,-0.059221387,0.012340681,-0.017084077,-0.023622867,0.05447264,0.08593789,-0.07186884,-0.019543655,-0.010198851]', '\x21f2941ee39de7daea0e57b5ccb35eca2200bb4f8af153c8e6b39f8da95fb1646d8f5f52ea3377b4ec2f06314b9408b967317c936e03fee2e00cf3ccbcf852daef097a459c3348191fb18fbbb667ad1da2297d51281fa6ded335d97b5780281a27900c8fa79fd49a69d613fd853a0299f3c8f9cfbedbd08c28511fb10b775d3869f33ff788a5d680bc66b21f56988cd8');
INSERT INTO public.passages VALUES (5, 5, '[-0.044141743,0.07827512,0.013061839,-0.034554422,-0.06970952,0.046259347,0.17172143,0.026933296,0.022475816,-0.049818397,-0.008152542,-0.047899485,-0.015769387,0.07269914,0.005610052,-0.10797315,0.035260092,0.045036867,-0.071199484,-0.06940926,-0.009255846,-0.018692287,0.038489606,0.011494273,0.019882059,-0.012373705,0.030795133,0.0126750935,-0.016858783,-0.02393985,-0.014173817,0.051474523,0.019380262,0.004811508,-0.009435004,0.053042952,0.06588633,-0.06340338,0.010807123,0.032433007,-0.090188876,0.00063361775,0.021274662,0.045070797,0.015145683,0.06223315,0.012482307,0.074977905,-0.093529366,0.061612263,-0.061655644,-0.064817116,0.06664284,0.07218575,0.007804662,0.060490765,0.029375067,0.051548805,-0.034133248,-0.03503637,-0.059765227,-0.026875438,-0.04047597,0.020372946,-0.019815333,0.019018976,0.015006257,-0.049700707,-0.067799754,-0.024054132,0.011733964,-0.059572183,0.04289041,-0.025299683,-0.05605393,-0.010941419,-0.07421195,-0.042497795,0.005193451,0.0073636854,0.060448036,0.004640186,-0.009519908,-0.0015297402,0.04148579,0.0031645263,-0.00013837942,-0.041186757,0.032213707,0.032601353,0.0060687168,-0.07520832,0.027048351,0.042326473,-0.063614056,0.013171168,-0.014169957,-0.07272566,0.013431193,0.1140843,-0.049333725,0.00856715,0.12443346,0.04604508,-0.05776951,-0.065823674,-0.087055124,0.042342957,-0.0992605,-0.028247038,-0.022824662,-0.03050399,-0.0009943938,-0.052729443,0.040985476,0.031955138,0.1227826,-0.04357677,-0.037857298,0.03377801,0.01138344,0.03766893,-0.008609753,0.034434427,-0.049151774,0.062307235,0.109254345,4.057357e-33,0.052763462,0.0263712,-0.059313882,0.009052886,-0.05122076,0.021799436,-0.017982135,0.06749768,-0.038533323,-0.07211799,-0.0014540615,0.04102106,0.008264622,-0.054062758,0.022670878,0.074145265,0.026235662,0.037518624,0.05130636,0.030648852,0.091066085,0.03421545,0.03488533,-0.036989085,-0.027695535,0.044359222,0.043450028,-0.0794391,-0.09674895,0.029603058,0.063721865,-0.04635121,-0.008988884,-0.038830873,0.023640107,-0.02080541,-0.024529533,0.010566106,0.07187536,-0.0073365388,-0.0051420345,-0.036755484,-0.0017938579,-0.0069946693,0.066633165,-0.008540796,0.04888788,-0.033410493,0.049886238,-0.05060649,-0.0037061495,-0.012420928,-0.11295061,0.06270271,0.035936084,0.09953051,0.02718105,0.09753236,0.0064893886,0.011736876,-0.025020773,0.015773196,-0.038540415,-0.025176879,0.034936998,-0.0705744,-0.094321996,-0.05204953,-0.023383923,0.05899427,-0.08833826,-0.06713307,0.07241307,0.017700847,0.005105844,-0.035644297,0.06123802,-0.057723876,0.014724888,0.037272915,-0.06505922,0.005969796,0.05003988,0.00989238,-0.031487722,-0.011094222,-0.016718913,0.019247679,0.08283578,-0.009187618,-0.020072954,-0.015404285,-0.004254156,-0.07056533,0.03596239,-4.396189e-33,0.050247926,-0.045932278,-0.11667514,0.071103886,-0.003986441,0.052471887,-0.108974285,0.06774499,-0.02577632,0.023522753,0.046871204,-0.024342006,0.07410795,0.04054653,-0.034965392,-0.05491969,0.06173957,-0.004648386,0.037999764,0.017775796,-0.013531099,-0.06844534,-0.1100674,-0.03338992,-0.02257569,-0.044254646,0.019261036,0.03739204,-0.07898182,0.11372247,-0.014333724,-0.03219586,-0.039987504,-0.006801154,-0.0074185445,0.05924611,0.020532817,0.087569885,-0.045238525,0.0885718,-0.043602884,-0.019805849,0.030504372,0.029462708,0.028852811,0.033479746,-0.13256668,0.042132057,-0.037612688,0.03049454,0.01136547,-0.015636232,-0.028978262,-0.11328966,-0.0019464373,-0.016141482,0.011787216,-0.05624525,-0.07790565,0.03490122,0.016258616,0.020322233,-0.0021940717,0.040767055,0.02463308,-0.04712162,-0.043936394,0.06769537,0.088470876,-0.027142523,0.02866572,0.049542792,0.0077764816,0.047171842,-0.067454085,0.02106899,-0.011187607,0.10130103,0.049683146,-0.005757234,0.03388819,0.07386228,-0.05099398,-0.006169078,0.09544022,0.035284407,-0.038343325,0.06575283,0.04618059,-0.08715972,-0.043617778,0.08953689,-0.021771368,0.020666005,0.0480367,-2.0598563e-08,-0.051716056,-0.034806978,-0.049127467,0.0586993,-0.044247024,-0.109519325,-0.019044729,-0.04012646,-0.0009094096,-0.035317704,0.00024842608,0.0689099,-0.103305735,0.08154979,0.028206794,0.055969097,-0.015017209,-0.011724773,0.019283883,0.08347789,0.091555074,-0.025552917,0.046059117,-0.024851168,-0.0890825,0.05462814,0.017056283,0.005087887,-0.029921714,-0.011424626,0.02335323,0.050908253,-0.08106028,0.0019639567,-0.07573862,0.04688477,-0.07937604,-0.040566154,-0.061041366,0.032469,0.015078731,0.016527815,0.0043257833,-0.00058178854,0.0340981,-0.027941808,-0.054371316,-0.10619017,0.057775218,0.019183088,-0.08941675,-0.019785447,0.010380826,0.04018677,-0.023743887,0.1215653,0.042163037,-0.12458913,-0.003099279,-0.016756099,-0.0075598215,-0.022187734,-0.03239901,-0.034288075]', '\x42968931fa3f6f046694ee293755dfdf45090863afae35ee84a9609298de29366d3d1684ff3ed59a1697d977b5e6c5a84704cb17db6f4fcba296a6ce420499df1d2bf867a610876e840bef82ad8dea04bd2cf30dd9565b9a3237b8641036cca7770e46b2eb074dc046831ac5a31238c795236b66160ea7d5a48379c895ecd075f53c491f0f4fc99600359a7bd068c98e5abc83737c574e886299aefb121591dd475b3c46a6a9b52984e920b2987e30243439b78bfb1fd48e5e17b0400172efa85f8e4227f23f4f50661096ad2312394f053319661200b7fd84c3f990bdeee014a50945b7cbd6db9e1837bc523170dfa067a462a9595f4dc9ea4049c40300bbd79d0216a223aba7f084af25921d6ce8065dbd69df9d44cb9690377a5f11f8c5876e9683f44cb56f6099d7f9ec71908f33c9bbfa3efb2e47d14699f18895e4b0b5d315e190928e6d3012f63a7f44cc99a1632ce17d09758d45e093b8c5f2102877d13b7a66221037d088c93ece153cf11c5d05603098ea4db432d17b6141cacf912644cfa99b7f4dd170e2c84d37137d77c73fff64a7dea7ee806876a2d73cb417153d4a8cdbd7cd9a30179d7853988512');
INSERT INTO public.revisions VALUES (1, 2, 0);
INSERT INTO public.shared_version VALUES ('0003');
INSERT INTO public.tokens VALUES ('fd6bcdad', '725e18ed729f59c4f14e44782b4ce0bb7867f117faba666ca5af3ef64be6bf25', 'ana', 1798219372.5695195, NULL);
SELECT pg_catalog.setval('public.activity_seq_seq', 3, true);
SELECT pg_catalog.setval('public.entries_seq_seq', 17, true);
SELECT pg_catalog.setval('public.events_seq_seq', 1, false);
SELECT pg_catalog.setval('public.memories_key_seq', 5, true);
SELECT pg_catalog.setval('public.passages_id_seq', 5, true);
SELECT pg_catalog.setval('public.sync_files_id_seq', 1, false);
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
